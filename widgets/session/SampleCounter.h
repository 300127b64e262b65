#pragma once

#include "data/sources/Task.h"
#include "experiment/Experiment.h"

#include <QObject>

#include <optional>

namespace strata {

class BackgroundTask;

/// Finds the size of an experiment's training split in the background, and with it the steps in an epoch.
class SampleCounter : public QObject {
    Q_OBJECT

public:
    explicit SampleCounter(QObject* parent = nullptr);

    /// Counts again only if the answer could differ from the last, or if that was a problem.
    void count(const Experiment& experiment, const Plan& plan);

    /// None while it counts, and where it cannot.
    std::optional<std::int64_t> samples() const { return m_samples; }
    /// Why it cannot.
    const QString& problem() const { return m_problem; }

signals:
    void counted();

private:
    /// All that the count depends on.
    struct Question {
        Data data;
        std::filesystem::path folder;
        Task task;
        std::uint64_t seed = 0;

        bool operator==(const Question&) const = default;
    };

    std::optional<Question> m_question;
    std::optional<std::int64_t> m_samples;
    QString m_problem;
    BackgroundTask* m_task;
};

} // namespace strata
