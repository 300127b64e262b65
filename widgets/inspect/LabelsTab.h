#pragma once

#include "evaluation/LabelReview.h"
#include "runs/store/TrainedModel.h"
#include "session/ProgressTask.h"

#include <QFrame>

namespace strata {

class Document;
class PlainLabel;
class SampleActions;
class SampleGrid;
class Stepper;

/// The samples whose labels are likely to be wrong, ready to be corrected. It looks for them once it is shown.
class LabelsTab : public QFrame {
    Q_OBJECT

public:
    explicit LabelsTab(Document* document, QWidget* parent = nullptr);

    /// Without either, it is empty.
    void setSubject(std::shared_ptr<const TrainedModel> model, std::optional<Dataset> dataset);

signals:
    /// See ConfusionTab::sampleChosen().
    void originalRequested(const std::vector<std::uint32_t>& rows, int index);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void review();
    void readPage();
    void showOriginal(int tile);

    std::shared_ptr<const TrainedModel> m_model;
    std::optional<Dataset> m_dataset;
    std::optional<std::vector<DoubtfulLabel>> m_doubts;
    PlainLabel* m_hint;
    Stepper* m_pages;
    SampleGrid* m_grid;
    SampleActions* m_actions;
    ProgressTask m_task;
};

} // namespace strata
