#include "monitor/FineTuningChoice.h"

#include "graph/FineTuning.h"
#include "session/Document.h"

namespace strata {

FineTuningChoice::FineTuningChoice(Document* document, QWidget* parent) : QComboBox(parent), m_document(document)
{
    setObjectName("fineTuning");
    setAccessibleName(tr("Layers that learn"));
    setToolTip(tr("Which layers learn. Frozen ones at the start run only once, and early ones learn at lower rates."));
    setPlaceholderText(tr("As the layers say"));
    setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    addItems({tr("The head only"), tr("The last stages"), tr("All layers")}); // In the order of FineTuning.

    connect(this, &QComboBox::activated, this, [this](int index) {
        Experiment experiment = m_document->experiment();
        experiment.model = withFineTuning(experiment.model, static_cast<FineTuning>(index));
        m_document->edit(tr("Change the Fine-Tuning"), std::move(experiment));
    });
    connect(document, &Document::changed, this, &FineTuningChoice::follow);
}

void FineTuningChoice::showEvent(QShowEvent* event)
{
    follow();
    QComboBox::showEvent(event);
}

void FineTuningChoice::follow()
{
    if (!isVisible())
        return;
    const Experiment& experiment = m_document->experiment();
    setEnabled(experiment.training.settings.has("init"));
    const std::optional<FineTuning> depth = isEnabled() ? fineTuningOf(experiment.model) : std::nullopt;
    setCurrentIndex(depth ? static_cast<int>(*depth) : -1);
}

} // namespace strata
