#pragma once

#include "inspect/CheckpointScorer.h"

#include <QWidget>

class QComboBox;

namespace strata {

class ChartCard;
class ConfusionView;
class Document;
class PlainLabel;
class SampleActions;
class SampleGrid;
class Stepper;

/// The confusion matrix, beside the samples of its chosen cell, or else the worst-predicted of all.
/// For numbers, a chart of one output takes the place of the matrix.
class ConfusionTab : public QWidget {
    Q_OBJECT

public:
    explicit ConfusionTab(Document* document, QWidget* parent = nullptr);

    /// Null empties it.
    void setScored(std::shared_ptr<const ScoredSplit> scored);
    /// For a row of TaskView::table(): the samples of that class, or the chart of that output.
    void showRow(int row);
    SampleActions* sampleActions() const { return m_actions; }

signals:
    /// `rows` are the Dataset's numbers for all the samples that are listed, and `index` is the chosen one's place.
    void sampleChosen(const std::vector<std::uint32_t>& rows, int index);
    void originalRequested(const std::vector<std::uint32_t>& rows, int index);

private:
    QWidget* makeMatrixCard();
    ChartCard* makeChartCard();
    QWidget* makeSamplesCard();
    void showOutput(int output);
    void offerLists(const QString& other = {});
    void followCell();
    void list(std::vector<int> samples);
    void readPage();
    std::vector<std::uint32_t> listedRows() const;

    std::shared_ptr<const ScoredSplit> m_scored;
    std::vector<Reading> m_commonest;
    /// Indexes into the predictions.
    std::vector<int> m_listed;

    ConfusionView* m_matrix;
    QComboBox* m_output;
    QWidget* m_zoom;
    QComboBox* m_list;
    Stepper* m_pages;
    SampleGrid* m_grid;
    SampleActions* m_actions;
    PlainLabel* m_hint;
    PlainLabel* m_chartTitle;
    QWidget* m_matrixCard;
    ChartCard* m_chartCard;
    BackgroundTask m_reading;
};

} // namespace strata
