// Times training steps in one single-threaded process, in two under MPI, and in two replicas of one process. Then it
// estimates 8 and 64 machines from the step's time and from what a step sends.
//
//     ScalingBench [TEMPLATE:BATCH:STEPS]...

#include "cli/Program.h"
#include "compute/Devices.h"
#include "core/Text.h"
#include "runs/store/RunFolder.h"
#include "support/MadeUp.h"
#include "training/Trainer.h"

#include <QCoreApplication>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

using namespace strata;
using namespace strata::test;

namespace {

/// What one replica hands over in one step.
struct Traffic : Collective {
    void sum(View values) override
    {
        ++smallSums;
        bytes += values.size * std::int64_t{sizeof(float)};
    }
    void beginSum(View values) override { bytes += values.size * std::int64_t{sizeof(float)}; }
    void finishSums() override {}

    int smallSums = 0;
    std::int64_t bytes = 0;
};

Traffic trafficOf(const Experiment& experiment)
{
    const std::unique_ptr<Backend> backend = openBackend();
    Traffic traffic;
    Trainer trainer(*backend, analyse(experiment.model), experiment.training, {.steps = 1});
    trainer.join(traffic);
    trainer.step(randomBatch(experiment, 2, 1));
    return traffic;
}

/// The median, after two steps of warming up.
double secondsAStep(const QStringList& training, const QString& devices, int processes)
{
    const Scratch scratch;
    const QStringList placement = {"--out", "run", "--threads", "1", "--device", devices};
    if (const Outcome outcome = Program(scratch, training + placement, mpirun(processes)).wait(); outcome.status != 0)
        throw std::runtime_error(outcome.errors);
    const std::vector<MetricPoint> points = RunFolder(scratch / "run").curves().at("train/loss");
    std::vector<double> seconds;
    for (std::size_t step = 2; step < points.size(); ++step)
        seconds.push_back(points[step].seconds - points[step - 1].seconds);
    std::ranges::sort(seconds);
    return seconds.at(seconds.size() / 2);
}

/// Each machine keeps the measured batch. A small sum takes log₂ N hops, the gradients go round a ring, and nothing
/// overlaps.
double estimatedSpeedUp(double seconds, const Traffic& traffic, int machines)
{
    constexpr double secondsAHop = 30e-6;
    constexpr double bytesASecond = 1.25e9; // 10 Gbit/s
    constexpr int ordersAndCounts = 3;
    const double hops = (traffic.smallSums + ordersAndCounts) * std::log2(machines);
    const double bytes = 2.0 * (machines - 1) / machines * static_cast<double>(traffic.bytes);
    return machines * seconds / (seconds + hops * secondsAHop + bytes / bytesASecond);
}

void measure(const QString& name, int batch, int steps)
{
    const std::filesystem::path file = sourcePath("resources/templates/" + name.toStdString() + ".json");
    QStringList training = {"train", file.c_str()};
    for (const QString& setting :
         {QString(R"(data={"train": {"synthetic": "blobs", "count": %1}, "validation": 0})").arg(batch * steps),
          QString("training.batch_size=%1").arg(batch), QString("training.steps=%1").arg(steps)})
        training << "--set" << setting;

    const double one = secondsAStep(training, "cpu", 1);
    const double processes = secondsAStep(training, "cpu", 2);
    const double threads = secondsAStep(training, "cpu,cpu", 1);
    const Traffic traffic = trafficOf(loadExperiment(file));
    fmt::print("{}, batch {}: one process {:.1f} ms; two {:.1f} ms, {:.2f}×; cpu,cpu {:.1f} ms, {:.2f}×\n"
               "  a step sends {}, and waits for {}\n",
               name.toStdString(), batch, 1e3 * one, 1e3 * processes, one / processes, 1e3 * threads, one / threads,
               formatBytes(traffic.bytes), counted(traffic.smallSums, "small sum"));
    for (const int faster : {1, 10})
        fmt::print("  estimate for machines {}× as fast as this thread: 8 give {:.1f}×, 64 give {:.0f}×\n", faster,
                   estimatedSpeedUp(one / faster, traffic, 8), estimatedSpeedUp(one / faster, traffic, 64));
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    QStringList cases = QCoreApplication::arguments().mid(1);
    if (cases.empty())
        cases = {"mnist-cnn:128:30", "nodule-3d:16:6", "resnet164:64:6"};
    for (const QString& given : cases)
        measure(given.section(':', 0, 0), given.section(':', 1, 1).toInt(), given.section(':', 2, 2).toInt());
}
