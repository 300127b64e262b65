#include "session/SampleCounter.h"

#include "data/Dataset.h"
#include "runs/loop/RunControl.h"
#include "session/BackgroundTask.h"

namespace strata {
namespace {

std::int64_t countSamples(const Experiment& experiment, const Task& task, const std::stop_token& stop)
{
    const Progress progress = [&](std::string_view, std::int64_t, std::int64_t) {
        if (stop.stop_requested())
            throw StopRequested();
    };
    return Dataset(experiment, task, progress).epochSize();
}

} // namespace

SampleCounter::SampleCounter(QObject* parent) : QObject(parent), m_task(new BackgroundTask(this))
{
    connect(m_task, &BackgroundTask::failed, this, [this](const QString& message) {
        m_question.reset();
        m_problem = message;
        emit counted();
    });
}

void SampleCounter::count(const Experiment& experiment, const Plan& plan)
{
    // Neither of these changes the count, and standardizing would read samples.
    Experiment plain = experiment;
    plain.data.augment.clear();
    plain.data.scale = Settings(*findSchema(scaleCatalogue(), "none"));

    Question question{
        plain.data, plain.folder, {plan.input, plan.output, &plain.training.task(plan)}, plain.training.seed()};
    if (question == m_question)
        return;
    m_question = question;
    m_samples.reset();
    if (plan.output.empty()) {
        m_task->cancel();
        m_problem = tr("The data is read once the model has no problems.");
        return;
    }
    m_problem.clear();
    m_task->run([plain, task = question.task](const std::stop_token& stop) { return countSamples(plain, task, stop); },
                [this](std::int64_t samples) {
                    m_samples = samples;
                    emit counted();
                });
}

} // namespace strata
