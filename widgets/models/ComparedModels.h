#pragma once

#include "diff/Breakdown.h"
#include "diff/Listing.h"
#include "experiment/Experiment.h"

#include <QAbstractTableModel>

#include <memory>

namespace strata {

class Document;

/// A model from an experiment, or else a pasted listing. Copies are cheap, and any thread may read them.
struct ComparedModel {
    QString name;
    std::shared_ptr<const Plan> plan;
    Training training;
    std::shared_ptr<const Listing> listing;
    /// It is the document's, and follows every edit.
    bool live = false;

    /// Why it cannot be counted. Empty if it can.
    QString problem() const;
    /// Has no parts where the measure is unknown. A listing knows only its parameters, in its own convention.
    Part breakDown(Measure measure, Convention convention) const;
};

/// The models on the Models tab, as a table of their totals. It starts with the document's.
class ComparedModels : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Tensors, Parameters, Macs, Activations, FileSize, Optimizer, Average, ColumnCount };

    explicit ComparedModels(Document* document, QObject* parent = nullptr);

    const std::vector<ComparedModel>& all() const { return m_models; }
    Convention convention() const { return m_convention; }
    void setConvention(Convention convention);

    /// A name that is taken gets a number.
    void add(const QString& name, const Experiment& experiment);
    void add(Listing listing);
    void addDocument();
    bool hasDocument() const;
    void remove(int row);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

signals:
    /// After any change to the list, to a model in it, or to the convention.
    void changed();

private:
    ComparedModel documentsModel() const;
    void followDocument();
    void append(ComparedModel model);
    std::optional<std::int64_t> amount(const ComparedModel& model, int column) const;

    Document* m_document;
    std::vector<ComparedModel> m_models;
    Convention m_convention = Convention::Keras;
};

} // namespace strata
