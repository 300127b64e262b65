#include "editor/StartingWeights.h"

#include "runs/Weights.h"
#include "session/Document.h"

#include <QtConcurrentRun>

namespace strata {

StartingWeights::StartingWeights(const Document* document, QObject* parent) : QObject(parent), m_document(document)
{
    connect(document, &Document::changed, this, &StartingWeights::follow);
    connect(&m_reading, &QFutureWatcherBase::finished, this, [this] {
        m_stored = m_reading.result();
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
    return matchWeights(m_document->plan(), m_stored.shapes);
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
    if (wanted.empty())
        return;
    m_reading.setFuture(QtConcurrent::run([wanted] {
        try {
            return Stored{.source = wanted, .shapes = startingWeightShapes(wanted)};
        } catch (const std::exception& error) {
            return Stored{.source = wanted, .error = QString::fromUtf8(error.what())};
        }
    }));
}

} // namespace strata
