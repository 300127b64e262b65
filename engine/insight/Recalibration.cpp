#include "insight/Recalibration.h"

#include "insight/Specimens.h"
#include "training/Probe.h"

namespace strata {

std::int64_t recalibrate(Trainer& trainer, const Experiment& experiment, const Dataset& dataset,
                         const std::function<void()>& poll, const std::function<void(const std::string&)>& warn)
{
    constexpr std::int64_t samples = 2000;
    const auto measure = [&](Parameters& weights) {
        Specimens specimens(dataset, experiment.training, samples, warn);
        const Probe probe(weights, experiment.model, experiment.training, poll);
        return probe.recalibrate([&] { return specimens.next(); }) ? specimens.samples() : 0;
    };
    Parameters* average = trainer.averagedWeights();
    if (average == nullptr)
        return measure(trainer.weights());

    const Tensors before = average->download();
    try {
        measure(*average);
        return measure(trainer.weights());
    } catch (...) {
        average->restore(before);
        throw;
    }
}

} // namespace strata
