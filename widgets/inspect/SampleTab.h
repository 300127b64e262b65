#pragma once

#include "evaluation/Example.h"
#include "evaluation/Explanation.h"
#include "session/ProgressTask.h"

#include <QWidget>

class QComboBox;
class QStandardItemModel;
class QTreeView;

namespace strata {

class AttentionCard;
class MapCard;
class PlainLabel;
class SampleView;
class SliceSlider;
class Stepper;

/// Samples to step through. `read` is slow, and any thread may call it.
struct SampleSource {
    int count = 0;
    std::function<Example(int index)> read;
    /// Where each sample has a model of its own, as in a cross-validation.
    std::function<std::shared_ptr<const TrainedModel>(int index)> modelOf;
};

/// One sample at a time: what the model makes of it, where it looks, and what its layers put out.
class SampleTab : public QWidget {
    Q_OBJECT

public:
    explicit SampleTab(QWidget* parent = nullptr);

    /// The sample and the chosen layers stay, so that checkpoints can be compared on them. Null shows nothing.
    void setModel(std::shared_ptr<const TrainedModel> model);
    void setSamples(SampleSource samples, int index);
    bool hasSamples() const { return m_samples.count > 0; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Shown;

    QWidget* makeSampleCard();
    QWidget* makeSubjectCard();
    void showNothing(const QString& why);
    void offerLayers();
    void explainSample();
    void display(const Shown& shown);
    void listSubjects(const Shown& shown);

    std::shared_ptr<const TrainedModel> m_model;
    SampleSource m_samples;
    /// The paths of the layers that can be chosen.
    QStringList m_layers;
    /// What the user has asked Grad-CAM to explain.
    std::optional<int> m_subject;
    /// Whether something changed while it was hidden.
    bool m_isStale = false;

    PlainLabel* m_name;
    Stepper* m_stepper;
    SampleView* m_view;
    SliceSlider* m_slice;
    QWidget* m_gradCamChoice;
    QComboBox* m_gradCamLayer;
    QComboBox* m_featureLayer;
    QComboBox* m_attentionLayer;
    QStandardItemModel* m_subjects;
    QTreeView* m_subjectTable;
    MapCard* m_features;
    AttentionCard* m_attention;
    ProgressTask m_task;
};

} // namespace strata
