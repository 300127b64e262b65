#include "compute/CpuDevice.h"
#include "compute/Devices.h"
#include "compute/conformance/Cases.h"
#include "compute/conformance/Reference.h"
#include "network/MemoryEstimate.h"
#include "network/Network.h"
#include "support/MadeUp.h"
#include "support/Support.h"
#include "training/Trainer.h"

#include <fmt/core.h>

using namespace strata;
using namespace strata::test;

namespace {

Plan attentionOn(const std::string& input, const std::string& settings)
{
    return analyse(experimentOf(input, fmt::format(R"({{"type": "attention", {}}})", settings)).model);
}

/// The inputs, the output and the gradient of one sample, by their places.
Tensors attended(Backend& backend, SelfAttention shape, double spread)
{
    conformance::Arrays arrays(backend);
    const std::int64_t size = std::int64_t{shape.steps} * shape.channels();
    const View projected = arrays.uniform(3 * size, -spread, spread), y = arrays.output(size);
    const View softmaxes = arrays.unchecked(2 * size / shape.headSize), dy = arrays.uniform(size);
    backend.attend(shape, projected, y, softmaxes);
    backend.attentionGradient(shape, projected, y, softmaxes, dy, arrays.output(3 * size));

    Tensors results;
    for (const std::vector<float>& values : arrays.download()) {
        constexpr int margin = conformance::Arrays::margin;
        results.emplace(std::to_string(results.size()), Tensor{{static_cast<int>(values.size()) - 2 * margin},
                                                               {values.begin() + margin, values.end() - margin}});
    }
    return results;
}

} // namespace

class AttentionTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { qunsetenv("STRATA_CPU"); }

    void countsAsTheManualSays()
    {
        const Plan plan = attentionOn("[197, 384]", R"("heads": 6)");
        QCOMPARE(plan.nodes[0].arithmetic, "4·384·384 + 4·384 = 591,360");
        QCOMPARE(plan.totals.macs, 4 * 197 * 384 * 384 + 2 * 197 * 197 * 384);
        QCOMPARE(plan.tensors[0].name, "attention.in_weight");
        QCOMPARE(plan.tensors[0].shape, (Shape{1152, 384}));
        QCOMPARE(attentionOn("[5, 8]", R"("heads": 2, "bias": false)").totals.trainable, 4 * 8 * 8);
    }

    void offersTheNearestHeadsThatDivide()
    {
        const Problem problem = attentionOn("[9, 96]", R"("heads": 11)").problems.at(0);
        QCOMPARE(problem.message, "96 channels cannot be shared equally among 11 heads.");
        QCOMPARE(problem.fix->label, "Use 12 heads");
        QCOMPARE(attentionOn("[9, 96]", R"("heads": 5)").problems.at(0).fix->label, "Use 4 heads");
        QCOMPARE(attentionOn("[9, 3]", R"("heads": 8)").problems.at(0).fix->label, "Use 3 heads");
    }

    void asksForASequence()
    {
        QCOMPARE(attentionOn("[7, 7, 8]", R"("heads": 2)").problems.at(0).fix->inserted.at(0).type(), "tokens");
        VERIFY_CONTAINS(attentionOn("[8]", R"("heads": 2)").problems.at(0).message, "before the layer that flattens");
    }

    void tilesAgreeWithThePlainSum_data()
    {
        QTest::addColumn<QByteArray>("instructionSet");
        for (const std::string& set : cpuInstructionSets())
            QTest::newRow(set.c_str()) << QByteArray::fromStdString(set);
    }

    void tilesAgreeWithThePlainSum()
    {
        QFETCH(QByteArray, instructionSet);
        qputenv("STRATA_CPU", instructionSet);
        ReferenceBackend reference;
        for (const SelfAttention shape :
             {SelfAttention{1, 2, 1}, {48, 1, 8, true}, {49, 3, 3}, {73, 1, 40}, {145, 2, 5, true}, {197, 1, 2}}) {
            // The wider spread gives scores whose exponentials no float could hold.
            for (const double spread : {1.0, 12.0}) {
                const Tensors expected = attended(reference, shape, spread);
                // Five threads are more than the heads, and so share each.
                for (const int threads : {1, 5}) {
                    const std::unique_ptr<Backend> cpu = openBackend("cpu", {.threads = threads});
                    const Tensors actual = attended(*cpu, shape, spread);
                    QCOMPARE(firstDifference(actual, expected, 2e-6 * spread * spread), "");
                    QVERIFY(attended(*cpu, shape, spread) == actual);
                }
            }
        }
    }

    void aKeyThatIsNotANumberShows()
    {
        const std::unique_ptr<Backend> cpu = openBackend();
        conformance::Arrays arrays(*cpu);
        const View y = arrays.uniform(2);
        cpu->attend({.steps = 2}, arrays.of({1, NAN, 1, 1, 1, 1}), y, arrays.unchecked(4));
        std::vector<float> outputs(2);
        cpu->download(y, outputs);
        QVERIFY(std::isnan(outputs[0]) && std::isnan(outputs[1]));
    }

    void memoryGrowsWithTheSteps()
    {
        const std::unique_ptr<Backend> cpu = openBackend();
        std::int64_t perStep = 0;
        for (const int steps : {64, 512, 4096}) {
            const Plan plan = attentionOn(fmt::format("[{}, 16]", steps), R"("heads": 4)");
            const Parameters parameters(*cpu, plan);
            const std::unique_ptr<Buffer> gradients = cpu->allocate(parameters.trainable().size);
            const std::int64_t bytes = Network(parameters, plan, gradients->view(), 1).memoryFor(32);
            QCOMPARE(trainingMemory({}, plan), 4 * 4 * plan.totals.trainable + bytes);
            perStep = perStep == 0 ? bytes / steps : perStep;
            QCOMPARE(bytes, perStep * steps);
        }
        // One row of one head's scores would be 4,096 floats.
        QVERIFY(perStep / 32 / 4 < 16 * 16);
    }

    void aLongSequenceLearns()
    {
        const Experiment experiment = experimentOf(
            "[4096, 4]", R"({"type": "attention", "heads": 1, "causal": true}, {"type": "global_avg_pool"})",
            R"("learning_rate": 0.01)");
        const std::unique_ptr<Backend> cpu = openBackend();
        Trainer trainer(*cpu, analyse(experiment.model), experiment.training, {1, 2});
        const Batch batch = randomBatch(experiment, 1, 1);
        const double before = trainer.step(batch).loss;
        QVERIFY(trainer.step(batch).loss < before);
    }
};

STRATA_TEST(AttentionTest)
#include "AttentionTest.moc"
