// Prints the median seconds of a training step, on one made-up batch that is uploaded for each. It needs no Qt.

#include "compute/Devices.h"
#include "support/MadeUp.h"
#include "training/Trainer.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

using namespace strata;

namespace {

constexpr int warmUp = 3;

double medianStep(const Experiment& experiment, const std::string& device, int steps)
{
    const std::string& name = experiment.training.settings.text("precision");
    const Precision precision = name == "mixed" ? Precision::Mixed : name == "tf32" ? Precision::Tf32 : Precision::Fp32;
    const std::unique_ptr<Backend> backend = openBackend(device, {.precision = precision});
    if (backend->precision() != precision)
        throw std::runtime_error(fmt::format("{} does not compute in {}.", device, name));
    Trainer trainer(*backend, analyse(experiment.model), experiment.training, {1, warmUp + steps});
    const Batch batch = test::randomBatch(experiment, experiment.training.batchSize(), 1);
    // A step waits for its loss, and so for the step before: the time from one to the next is a whole step's.
    std::vector<double> seconds;
    for (int step = 0; step < warmUp + steps; ++step) {
        const auto start = std::chrono::steady_clock::now();
        if (!std::isfinite(trainer.step(batch).loss))
            throw std::runtime_error("The loss is not finite, so the step was cut short.");
        if (step >= warmUp)
            seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::ranges::sort(seconds);
    return seconds.at(seconds.size() / 2);
}

} // namespace

int main(int count, char** arguments)
{
    if (count != 4) {
        fmt::print(stderr, "Usage: StepBench FILE DEVICE STEPS\n");
        return 2;
    }
    try {
        fmt::print("{}\n", medianStep(loadExperiment(arguments[1]), arguments[2], std::stoi(arguments[3])));
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
