#include "suggest/Pace.h"

#include "data/Loader.h"
#include "network/Network.h"
#include "training/Evaluator.h"
#include "training/Trainer.h"

#include <chrono>

namespace strata {
namespace {

constexpr const char* measuring = "Measuring this machine's speed";

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - m_start).count(); }

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

double secondsForEach(const std::function<void()>& work, double seconds)
{
    work(); // It records the tape, and takes the memory.
    const Stopwatch watch;
    int count = 0;
    for (; count == 0 || watch.seconds() < seconds; ++count)
        work();
    return watch.seconds() / count;
}

Batch blankBatch(const Plan& plan, const Training& training)
{
    const int samples = training.batchSize();
    Batch batch{
        .samples = samples, .shape = plan.input, .inputs = std::vector<float>(samples * elementCount(plan.input))};
    const std::int64_t outputs = samples * elementCount(plan.output);
    switch (training.task(plan).traits.labels) {
    case LabelKind::Classes: batch.classes.resize(samples); break;
    case LabelKind::Numbers: batch.targets.resize(outputs); break;
    case LabelKind::Masks: batch.masks.resize(outputs / plan.output.back()); break;
    case LabelKind::Texts: batch.texts.assign(samples, std::vector(plan.output.front() / 4, 1)); break;
    }
    return batch;
}

} // namespace

double secondsToPredict(Backend& backend, const Model& model, double seconds, const Progress& progress)
{
    const Plan plan = analyse(model);
    const Parameters weights(backend, plan);
    Network network(weights, plan);
    const std::vector<float> input(elementCount(plan.input));
    std::vector<float> output(elementCount(plan.output));
    const auto release = [](Backend* holder) { holder->holdConstant({}); };
    const std::unique_ptr<Backend, decltype(release)> holding(&backend);
    backend.holdConstant(weights.all());
    return secondsForEach(
        [&] { backend.download(network.forward(input, 0, [&] { report(progress, measuring, 0); }), output); }, seconds);
}

Pace paceOfModel(Backend& backend, const Experiment& experiment, const std::optional<FrontAndRest>& cached,
                 double seconds, const Progress& progress)
{
    const auto poll = [&] { report(progress, measuring, 0); };
    const Model& model = cached ? cached->rest : experiment.model;
    Training training = experiment.training;
    training.settings.set("steps", std::int64_t{1'000'000});
    const Plan plan = analyse(model);
    Trainer trainer(backend, plan, training, runLength(training, training.batchSize()));
    Evaluator evaluator(trainer.weights(), model, training);
    const Batch batch = blankBatch(plan, training);

    const double share = cached ? seconds / 2 : seconds;
    return {.front = cached ? secondsToPredict(backend, cached->front, share, progress) : 0,
            .training = secondsForEach([&] { trainer.step(batch, poll); }, share * 0.8) / batch.samples,
            .scoring = secondsForEach([&] { evaluator.logits(batch, poll); }, share * 0.2) / batch.samples};
}

Pace withLoading(Pace pace, const Dataset& dataset, const Training& training, double seconds, const Progress& progress)
{
    // The second pass meets the same samples, which the first has left in the cache.
    std::int64_t batches = runLength(training, dataset.epochSize()).stepsPerEpoch;
    for (double Pace::* loading : {&Pace::firstLoading, &Pace::loading}) {
        const Stopwatch watch;
        Loader loader(dataset, training);
        std::int64_t samples = 0;
        std::int64_t done = 0;
        for (; done < batches && (done < 2 || watch.seconds() < seconds); ++done) {
            report(progress, measuring, 0);
            samples += loader.next()->samples;
        }
        batches = done;
        pace.*loading = watch.seconds() / static_cast<double>(samples);
    }
    return pace;
}

} // namespace strata
