#pragma once

#include "predict/PredictionModel.h"
#include "session/BackgroundTask.h"

#include <QWidget>

class QComboBox;
class QSpinBox;
class QStackedWidget;
class QTabWidget;
class QTreeView;

namespace strata {

class Document;
class PlainLabel;
class SampleActions;
class SampleGrid;
class SampleViewer;
class Stepper;

/// Predictions as a grid, as a table and in the viewer, all sorted and filtered alike.
class PredictionBrowser : public QWidget {
    Q_OBJECT

public:
    explicit PredictionBrowser(Document* document, QWidget* parent = nullptr);

    /// The filter and the order stay, as far as they apply.
    void setPredictions(std::shared_ptr<const Predictions> predictions);
    /// The answers that pass the filter, in their order.
    const std::vector<int>& listed() const { return m_model->listed(); }
    /// That of its correction, or else the model's.
    std::string labelOf(int answer) const;

private:
    QWidget* makeFilters();
    void offerClasses();
    void list();
    void readPage();
    void view(int row);

    Document* m_document;
    std::shared_ptr<const Predictions> m_predictions;
    PredictionModel* m_model;
    QComboBox* m_class;
    QComboBox* m_order;
    QWidget* m_confidence;
    QSpinBox* m_least;
    QSpinBox* m_most;
    PlainLabel* m_count;
    Stepper* m_pages;
    QStackedWidget* m_correct;
    QTabWidget* m_tabs;
    SampleGrid* m_grid;
    QTreeView* m_table;
    SampleViewer* m_viewer;
    std::array<SampleActions*, 2> m_actions{};
    BackgroundTask m_reading;
};

} // namespace strata
