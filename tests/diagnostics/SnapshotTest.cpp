#include "Clinic.h"
#include "core/Files.h"
#include "diagnostics/ChanceLoss.h"
#include "diagnostics/CurveSigns.h"
#include "experiment/Schedule.h"
#include "runs/RateTest.h"
#include "runs/store/Weights.h"

#include <cmath>

using namespace strata;
using namespace strata::test;

namespace {

/// A line of inside.jsonl in its first format, which must stay readable.
std::string storedLine()
{
    return readFile(sourcePath("tests/diagnostics/format-1.jsonl"));
}

std::string replaced(std::string text, std::string_view from, std::string_view to)
{
    return text.replace(text.find(from), from.size(), to);
}

double squaresOf(const Histogram& histogram)
{
    return histogram.total() * (std::pow(histogram.mean, 2) + std::pow(histogram.deviation, 2));
}

Settings scheduleOf(const std::string& json)
{
    Clinic clinic;
    return clinic.request({}, R"("steps": 1, "learning_rate": )" + json).experiment.training.learningRate;
}

} // namespace

class SnapshotTest : public QObject {
    Q_OBJECT

private slots:
    void aHistogramCountsEachValueInItsBin()
    {
        for (std::uint64_t seed = 0; seed < 50; ++seed) {
            Random random(seed, Purpose::Synthesis);
            std::vector<float> values(random.between(2, 300));
            const double scale = std::pow(10, random.uniform(-30, 30));
            for (float& value : values)
                value = static_cast<float>(scale * std::pow(random.normal(), 3));
            const Histogram histogram = histogramOf(values);
            QCOMPARE(histogram.total(), std::ssize(values));
            QCOMPARE(histogram.greatest, std::ranges::max(values));
            int below = 0;
            for (int bin = 1; bin < 32; ++bin) {
                below += histogram.counts[bin - 1];
                QCOMPARE(std::ranges::count_if(values, [&](float value) { return value < histogram.edge(bin); }),
                         below);
            }
        }
        QCOMPARE(histogramOf(std::vector{2.0F, NAN, 2.0F, INFINITY}).counts, std::vector<std::uint16_t>{2});
        QVERIFY(histogramOf(std::vector{NAN}).counts.empty());
    }

    void aLargeTensorIsSampledInEveryCellOfItsKernels()
    {
        std::vector<float> values(4096 * 9);
        for (std::size_t at = 0; at < values.size(); at += 9)
            values[at] = 1;
        QCOMPARE(histogramOf(values).total(), 4096);
        VERIFY_NEAR(histogramOf(values).mean, 1.0 / 9, 0.005);
    }

    void aStoredLineReadsAndWritesBack()
    {
        const Snapshot snapshot = parseSnapshot(storedLine(), "inside.jsonl");
        QCOMPARE(snapshot.layers[0].path, "a\"b");
        QCOMPARE(snapshot.layers[0].updateRatio, 1e-5F);
        QVERIFY(!snapshot.layers[1].gradientNorm);
        QCOMPARE(formatSnapshot(snapshot), storedLine());
        QVERIFY(parseSnapshot(replaced(storedLine(), "{", R"({"added_later":1,)"), {}) == snapshot);
    }

    void aDamagedFileIsRefusedWithItsPlace()
    {
        const Scratch scratch;
        const auto read = [&](const std::string& second) {
            return readSnapshots(scratch.write("inside.jsonl", storedLine() + second));
        };
        const auto fault = [&](std::string_view from, std::string_view to) {
            return inputErrorOf([&] { read(replaced(storedLine(), from, to)); });
        };
        QVERIFY(readSnapshots(scratch / "absent").empty());
        QCOMPARE(read(storedLine().substr(0, 100)).size(), 1U);
        QCOMPARE(read(replaced(storedLine(), "\n", "\r\n")).size(), 2U);
        VERIFY_CONTAINS(fault("\"format\":1", "\"format\":2"), "from a newer Strata");
        VERIFY_CONTAINS(fault("[1,2]", "[1,-2]"), "line 2, tensors[0].weights.counts");
        VERIFY_CONTAINS(fault("\"min\":-1", "\"min\":1"), "between min and max");
        VERIFY_CONTAINS(fault("\"dead_share\":0.25", "\"dead_share\":25"), "layers[1].dead_share");
        VERIFY_CONTAINS(fault("\"step\":50,", "\"step\":5"), "line 2");
    }

    void snapshotsThinOut()
    {
        int count = 0;
        for (int step = 1; step <= 100'000; ++step)
            count += isSnapshotStep(step) ? 1 : 0;
        QCOMPARE(count, 78);
    }

    void aRunsSnapshotsAgreeWithItsArithmetic()
    {
        Clinic clinic;
        const RunRequest request =
            clinic.request(hiddenLayer, R"("optimizer": {"type": "sgd"}, "learning_rate": 0.125, "steps": 55)");
        clinic.run(request);
        QVERIFY(readSnapshots(request.folder / "inside.jsonl") == clinic.snapshots);
        QCOMPARE(clinic.snapshots.size(), 4U);
        const Snapshot& last = clinic.snapshots.back();
        QCOMPARE(last.step, 55);
        QCOMPARE(last.tensors[0].name, "hidden.weight");
        QCOMPARE(last.tensors[0].weights, histogramOf(loadStartingWeights(request.folder).at("hidden.weight").values));

        const LayerSnapshot& hidden = last.layers[0];
        const double gradient = std::sqrt(squaresOf(last.tensors[0].gradients) + squaresOf(last.tensors[1].gradients));
        const double weights = std::sqrt(squaresOf(last.tensors[0].weights) + squaresOf(last.tensors[1].weights));
        VERIFY_NEAR(*hidden.gradientNorm / gradient, 1, 1e-4);
        VERIFY_NEAR(*hidden.updateRatio / (0.125 * gradient / weights), 1, 1e-2);
        QVERIFY(hidden.forwardSeconds > 0 && hidden.backwardSeconds > 0 && last.computeSeconds > 0);
        QVERIFY(!hidden.deadShare && last.layers[1].deadShare.has_value());
    }

    void monitoringChangesNoWeight()
    {
        Clinic clinic;
        const auto weightsWith = [&](const std::string& monitoring) {
            const RunRequest request =
                clinic.request(normalisedLayer + std::string(R"({"type": "dropout", "rate": 0.3},)"),
                               R"("steps": 125, "monitoring": )" + monitoring, {"data.validation=0"});
            clinic.run(request);
            return loadStartingWeights(request.folder);
        };
        const Tensors unwatched = weightsWith("false");
        QVERIFY(clinic.snapshots.empty());
        QVERIFY(weightsWith("true") == unwatched);
        QCOMPARE(clinic.snapshots.size(), 5U);
    }

    void chanceIsTheLossOfTheBestConstant()
    {
        const auto chance = [](const char* loss, const Shape& output, const Batch& batch, double smoothing = 0) {
            Training training;
            training.settings.set("loss", std::string(loss)).set("label_smoothing", smoothing);
            ChanceLoss estimate(training, output);
            estimate.add(batch);
            return estimate.value();
        };
        const double threeToOne = -0.75 * std::log(0.75) - 0.25 * std::log(0.25);
        VERIFY_NEAR(chance("cross_entropy", {3}, {.samples = 4, .classes = {0, 0, 0, 2}}), threeToOne, 1e-9);
        VERIFY_NEAR(chance("cross_entropy", {2}, {.samples = 1, .classes = {0}}, 0.5), threeToOne, 1e-9);
        VERIFY_NEAR(chance("binary_cross_entropy", {1}, {.samples = 4, .targets = {0, 1, 1, 1}}), threeToOne, 1e-9);
        VERIFY_NEAR(chance("mse", {2}, {.samples = 2, .targets = {1, 7, 5, 7}}), 2, 1e-9);
        VERIFY_NEAR(chance("ctc", {9, 3}, {.samples = 2, .texts = {{1, 1, 2}, {1}}}), 2 * threeToOne, 1e-9);
    }

    void theTrailOfALongRunKeepsItsMeans()
    {
        LossTrail trail;
        for (int step = 1; step <= 100'000; ++step)
            trail.add(step, step);
        VERIFY_NEAR(trail.mean(0, 100'000), 50'000.5, 1e-6);
        VERIFY_NEAR(trail.at(50'000), 47'500, 128);
    }

    void theSuggestedRateTrainsWell()
    {
        Clinic clinic;
        for (const std::string optimizer : {"sgd", "adam"}) {
            RunRequest request =
                clinic.request(hiddenLayer, R"("steps": 60)", {"training.optimizer.type=" + optimizer});
            const RateCurve curve = testRates(request);
            QVERIFY(!std::filesystem::exists(request.folder));
            QCOMPARE(curve.points[0].rate, 1e-6);
            VERIFY_NEAR(curve.points[11].rate / curve.points[10].rate, std::pow(1e7, 1.0 / 99), 1e-9);
            Settings& schedule = request.experiment.training.learningRate;
            schedule = withPeakRate(schedule, curve.suggestion.value());
            QVERIFY(*clinic.run(request).last.find("validation/loss") < 0.15);
        }
    }

    void theRangeTestEndsAtTheExplosionAndSuggestsNothingForNoise()
    {
        Clinic clinic;
        clinic.useTable({.rows = 4000, .signal = 0});
        const RunRequest request = clinic.request(normalisedLayer, R"("epochs": 1)");
        const RateCurve curve = testRates(request, {.lowest = 1e-9, .highest = 1e-6});
        QCOMPARE(curve.points.size(), 100U);
        QVERIFY(!curve.suggestion);
        QVERIFY(testRates(request, {.highest = 1e9}).points.size() < 70);
        VERIFY_CONTAINS(inputErrorOf([&] { testRates(request, {.lowest = 0}); }), "a lowest rate above 0");
        VERIFY_CONTAINS(inputErrorOf([&] { testRates(request, {.highest = NAN}); }), "a lowest rate above 0");
        VERIFY_CONTAINS(inputErrorOf([&] { testRates(request, {.steps = 3}); }), "from 20 to");
    }

    void aScheduleKeepsItsShapeUnderANewRate()
    {
        QVERIFY(withPeakRate(scheduleOf("0"), 0.003) == scheduleOf("0.003"));
        QVERIFY(withPeakRate(scheduleOf(R"({"type": "cosine", "initial": 1, "final": 0.1, "warmup": 5})"), 0.003) ==
                scheduleOf(R"({"type": "cosine", "initial": 0.003, "final": 0.0003, "warmup": 5})"));
        QVERIFY(withPeakRate(scheduleOf(R"({"type": "piecewise", "boundaries": [9], "values": [0.01, 0.1]})"), 0.5) ==
                scheduleOf(R"({"type": "piecewise", "boundaries": [9], "values": [0.05, 0.5]})"));
        for (const Schema& schema : scheduleCatalogue())
            QCOMPARE(plannedRate(withPeakRate(Settings(schema), 0), {.steps = 10}, 5), 0.0);
    }
};

STRATA_TEST(SnapshotTest)
#include "SnapshotTest.moc"
