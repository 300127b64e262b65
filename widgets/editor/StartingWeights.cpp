#include "editor/StartingWeights.h"

#include "experiment/InitPaths.h"
#include "runs/store/Weights.h"
#include "session/Document.h"

namespace strata {

StartingWeights::StartingWeights(const Document* document, QObject* parent) : QObject(parent), m_document(document)
{
    connect(document, &Document::changed, this, &StartingWeights::follow);
    connect(&m_reading, &BackgroundTask::failed, this, [this](const QString& message) {
        m_stored = {.source = m_requested, .error = message};
        emit arrived();
    });
    follow();
}

std::filesystem::path StartingWeights::source() const
{
    const Experiment& experiment = m_document->experiment();
    const Settings& training = experiment.training.settings;
    return training.has("init") ? experiment.resolve(training.text("init")) : std::filesystem::path();
}

std::optional<WeightMatch> StartingWeights::match() const
{
    if (m_stored.source.empty() || m_stored.source != source() || !m_stored.error.isEmpty())
        return std::nullopt;
    const Plan& plan = m_document->plan();
    return matchWeights(plan, underPlannedNames(m_stored.shapes, plan, m_document->experiment().training));
}

QString StartingWeights::error() const
{
    return m_stored.source == source() ? m_stored.error : QString();
}

void StartingWeights::follow()
{
    const std::filesystem::path wanted = source();
    if (std::exchange(m_requested, wanted) == wanted)
        return;
    m_stored = {};
    m_reading.cancel();
    if (wanted.empty())
        return;
    m_reading.run([wanted](const std::stop_token&) { return Stored{wanted, startingWeightShapes(wanted)}; },
                  [this](Stored stored) {
                      m_stored = std::move(stored);
                      emit arrived();
                  });
}

} // namespace strata
