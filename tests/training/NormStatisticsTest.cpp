#include "training/NormStatistics.h"
#include "compute/Devices.h"
#include "support/MadeUp.h"
#include "support/Support.h"

using namespace strata;
using namespace strata::test;

namespace {

struct NormRig {
    explicit NormRig(const std::string& layers, int batchSize = 4)
        : experiment(experimentOf("[1]", layers + R"(, {"type": "dense", "units": 2})")),
          statistics(weights, plan, batchSize)
    {
        weights.initialise(1);
    }

    Tensors measure(const std::vector<Batch>& batches, const std::function<void()>& poll = {}) const
    {
        auto next = batches.begin();
        return statistics.measure(
            experiment.model, experiment.training, [&] { return next == batches.end() ? nullptr : &*next++; }, poll);
    }

    Experiment experiment;
    Plan plan = analyse(experiment.model);
    std::unique_ptr<Backend> backend = openBackend();
    Parameters weights{*backend, plan};
    NormStatistics statistics;
};

constexpr const char* oneNorm = R"({"type": "batch_norm", "name": "norm"})";
const Batch narrow{.samples = 2, .shape = {1}, .inputs = {1, 3}};
const Batch wide{.samples = 4, .shape = {1}, .inputs = {5, 5, 11, 11}};

} // namespace

class NormStatisticsTest : public QObject {
    Q_OBJECT

private slots:
    void batchesWeighByTheirSamplesAndNothingIsDropped()
    {
        const NormRig rig(std::string(R"({"type": "dropout", "rate": 0.5}, )") + oneNorm);
        rig.statistics.upload({{"norm.running_mean", {{1}, {1e30F}}}, {"norm.running_var", {{1}, {1e30F}}}});
        const Tensors measured = rig.measure({narrow, wide, {.samples = 1, .shape = {1}, .inputs = {100}}});
        VERIFY_NEAR(measured.at("norm.running_mean").values[0], (2 * 2 + 4 * 8) / 6.0, 1e-6);
        VERIFY_NEAR(measured.at("norm.running_var").values[0], (2 * 1 + 4 * 9) / 6.0, 1e-6);
    }

    void measuringLeavesTheWeightsAlone()
    {
        const NormRig rig(oneNorm);
        const Tensors before = rig.weights.download();
        QVERIFY(rig.measure({}).empty());
        QCOMPARE(rig.measure({wide}).size(), 2);
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, rig.measure({wide}, [] { throw std::runtime_error("stop"); }));
        QVERIFY(rig.weights.download() == before);
    }

    void layersThatShareStatisticsWeighAlike()
    {
        // The first use sees a mean of 8, and the second its output, whose mean is 0.
        const NormRig rig(oneNorm + std::string(R"(, {"type": "batch_norm", "shares": "norm"})"));
        VERIFY_NEAR(rig.measure({wide}).at("norm.running_mean").values[0], 4, 0.15);
    }

    void whatTrainingDoesNotMoveIsNotAmongThem()
    {
        QVERIFY(NormRig(R"({"type": "batch_norm", "frozen": true})").statistics.empty());
        QVERIFY(NormRig(oneNorm, 1).statistics.empty());
    }
};

STRATA_TEST(NormStatisticsTest)
#include "NormStatisticsTest.moc"
