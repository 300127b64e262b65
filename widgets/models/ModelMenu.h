#pragma once

#include <QMenu>

namespace strata {

class ComparedModels;
class RunListModel;
struct Experiment;

/// Offers the document, the templates, the runs and files, and adds what is chosen to the compared models.
class ModelMenu : public QMenu {
    Q_OBJECT

public:
    ModelMenu(ComparedModels* models, const RunListModel* runs, QWidget* parent = nullptr);

    /// An experiment file or a run folder.
    void addPath(const QString& path);

signals:
    void failed(const QString& message);

private:
    void fillTemplates(QMenu* menu);
    void offer(QMenu* menu, const Experiment& experiment);
    void fillRuns(QMenu* menu);

    ComparedModels* m_models;
    const RunListModel* m_runs;
};

} // namespace strata
