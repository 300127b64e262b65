#include "runs/start/FrozenFront.h"
#include "data/FeatureCache.h"
#include "data/Fixtures.h"
#include "runs/Bench.h"
#include "runs/SameRun.h"
#include "runs/store/Weights.h"
#include "support/MadeUp.h"

#include <set>

using namespace strata;

class FrozenFrontTest : public QObject {
    Q_OBJECT

    static constexpr auto told = "run once for each view";

    /// 40 samples train, in 5 steps an epoch, for 6 epochs.
    static RunRequest request(const test::Bench& bench, const std::string& name,
                              const std::vector<std::string>& overrides = {})
    {
        const char* text = R"({"format": 1,
          "model": {"input": [8, 8, 1], "layers": [
            {"type": "block", "name": "front", "frozen": true, "layers": [
              {"type": "conv", "filters": 16, "kernel": 3}, {"type": "batch_norm"}, {"type": "relu"},
              {"type": "conv", "filters": 8, "kernel": 3}]},
            {"type": "flatten"}, {"type": "dropout", "rate": 0.1}, {"type": "dense", "units": 8},
            {"type": "batch_norm"}, {"type": "relu"}, {"type": "dense", "name": "scores", "units": 2}]},
          "data": {"train": {"synthetic": "blobs", "count": 50}, "validation": 0.2, "views": 3,
                   "augment": [{"type": "shift", "pixels": 2}, {"type": "noise"}]},
          "training": {"optimizer": "sgd", "learning_rate": 0.01, "batch_size": 8, "epochs": 6, "weight_average": 0.9}})";
        return {.experiment = parseExperiment(text, bench.scratch / "x.json", overrides),
                .folder = bench.scratch / name,
                .threads = 1};
    }

private slots:
    void givesWhatTheWholeModelWould()
    {
        test::Bench bench;
        const RunFolder plain = bench.run(request(bench, "whole", {"training.feature_cache=0"}));
        QVERIFY(bench.listener.messages.find(told) == std::string::npos);
        const RunFolder cached = bench.run(request(bench, "cached"));
        VERIFY_CONTAINS(bench.listener.messages, told);
        for (const WeightKind kind : {WeightKind::Raw, WeightKind::Average})
            QCOMPARE(test::firstDifference(loadWeights(cached.checkpoint("last"), kind),
                                           loadWeights(plain.checkpoint("last"), kind), 1e-4),
                     "");
        VERIFY_NEAR(*cached.record().last.find("validation/loss"), *plain.record().last.find("validation/loss"), 1e-4);
    }

    void resumesExactly()
    {
        test::Bench bench;
        const RunFolder unbroken = bench.run(request(bench, "unbroken"));
        for (const int step : {3, 12, 22}) {
            RunRequest broken = request(bench, "broken" + std::to_string(step));
            QCOMPARE(test::stoppedAt(broken, step).record().steps, step);
            broken.origin = Origin{.way = Origin::Way::Resume, .run = broken.folder};
            QCOMPARE(test::differenceBetween(bench.run(broken), unbroken), "");
        }
    }

    void isNotUsedWhereItCannotKeepAll()
    {
        const test::Bench bench;
        const auto isCached = [&](const std::vector<std::string>& overrides, int samples) {
            return cachedFrontOf(request(bench, "", overrides).experiment, samples, 0).has_value();
        };
        QVERIFY(isCached({"training.feature_cache=1"}, 100));
        QVERIFY(!isCached({"training.feature_cache=1"}, 200));
        QVERIFY(!isCached({"data.views=null"}, 100));
        QVERIFY(isCached({"data.views=null", "data.augment=[]"}, 100));
    }

    void eachViewGoesThroughTheFrontOnce()
    {
        const test::Bench bench;
        const Experiment experiment = request(bench, "").experiment;
        const Dataset dataset(experiment, analyse(experiment.model));
        std::multiset<std::vector<float>> seen;
        const auto extract = [&](std::span<const float> input) {
            seen.emplace(input.begin(), input.end());
            return std::make_shared<const std::vector<float>>(1, input.front());
        };
        Loader plain(dataset, experiment.training);
        Loader cached(dataset.through(std::make_shared<FeatureCache>(Shape{1}, extract, true)), experiment.training);
        for (int step = 0; step < 45; ++step) {
            const Batch& batch = *plain.next();
            const Batch& features = *cached.next();
            QCOMPARE(features.classes, batch.classes);
            for (int sample = 0; sample < batch.samples; ++sample)
                QCOMPARE(features.inputs[sample], batch.inputs[64 * sample]);
        }
        QCOMPARE(seen.size(), 3U * 40);
        QCOMPARE(std::set(seen.begin(), seen.end()).size(), seen.size());
    }
};

STRATA_TEST(FrozenFrontTest)
#include "FrozenFrontTest.moc"
