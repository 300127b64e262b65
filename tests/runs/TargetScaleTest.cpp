#include "Bench.h"
#include "core/Random.h"
#include "evaluation/Inference.h"
#include "exchange/Safetensors.h"
#include "exchange/onnx/Import.h"
#include "runs/Export.h"

#include <fmt/format.h>

#include <cmath>

using namespace strata;
using namespace strata::test;

namespace {

double priceOf(double area, double rooms)
{
    return 50'000 + 2000 * area + 10'000 * rooms;
}

std::string housesTable(double leastArea)
{
    Random random(1, Purpose::Synthesis);
    std::string table = "area,rooms,target\n";
    for (int house = 0; house < 100; ++house) {
        const double area = leastArea + random.uniform(0, 150);
        const int rooms = random.between(1, 6);
        table += fmt::format("{},{},{}\n", area, rooms, priceOf(area, rooms));
    }
    return table;
}

/// A linear model of prices from 160,000 to 510,000, with every setting of its data at the default.
struct Houses : Bench {
    explicit Houses(const std::string& layers = R"({"type": "dense", "units": 1})")
    {
        scratch.write("houses.csv", housesTable(50));
        scratch.write("larger.csv", housesTable(300));
        scratch.write("new.csv", "area,rooms\n120,3\n");
        file = scratch.write("houses.json", R"({"format": 1, "model": {"input": [2], "layers": [)" + layers + R"(]},
            "data": {"train": "houses.csv"},
            "training": {"loss": "mse", "steps": 90, "optimizer": "sgd", "learning_rate": 0.1}})");
    }

    double estimate(const RunFolder& folder) const
    {
        const TrainedModel model = loadTrainedModel(folder, "last", WeightKind::Raw);
        double price = 0;
        Inference(model, "cpu", 1)
            .predict({scratch / "new.csv"}, [&](const Answer& answer) { price = answer.numbers.at(0); }, {});
        return price;
    }

    /// Of a run that only holds starting weights, and has other houses to measure.
    double estimateFrom(const std::filesystem::path& weights)
    {
        const std::string name = "from-" + weights.filename().string();
        return estimate(
            run(name.c_str(), {"training.steps=0", "data.train=larger.csv", "training.init=" + weights.string()}));
    }
};

} // namespace

class TargetScaleTest : public QObject {
    Q_OBJECT

private slots:
    void pricesAreLearntAndGivenInTheirOwnUnits()
    {
        Houses houses;
        const RunFolder run = houses.run("run");
        VERIFY_NEAR(houses.estimate(run), priceOf(120, 3), 50);
        VERIFY_NEAR(run.experiment().data.targetScale.numbers("mean").at(0), 335'000, 30'000);
        QVERIFY(run.curves().at("train/loss").at(0).value < 20);
        const auto errors = run.curves().at("validation/mae");
        QVERIFY(errors.front().value > 1000 && errors.back().value < 50);
    }

    void aRunOrAnExportHandsOnItsScales_data()
    {
        QTest::addColumn<QString>("layers");
        QTest::newRow("folded") << R"({"type": "dense", "units": 1})";
        QTest::newRow("appended") << R"({"type": "dense", "units": 1, "bias": false})";
    }

    void aRunOrAnExportHandsOnItsScales()
    {
        QFETCH(QString, layers);
        Houses houses(layers.toStdString());
        const RunFolder run = houses.run("run");
        const double price = houses.estimate(run);
        VERIFY_NEAR(price, priceOf(120, 3), 50);
        exportRun(run, houses.scratch / "model.safetensors");
        VERIFY_NEAR(houses.estimateFrom(run.path()), price, 1);
        VERIFY_NEAR(houses.estimateFrom(run.checkpoint("last").file), price, 1);
        VERIFY_NEAR(houses.estimateFrom(houses.scratch / "model.safetensors"), price, 1);

        exportRun(run, houses.scratch / "model.onnx");
        houses.file = houses.scratch / "imported.json";
        importOnnx(houses.scratch / "model.onnx", houses.file);
        VERIFY_NEAR(houses.estimate(houses.run("imported", {"training.steps=0", "data.train=larger.csv"})), price, 1);
    }

    void exportedTensorsGiveTheTargetsOwnUnits()
    {
        Houses houses;
        const RunFolder run = houses.run("run");
        exportRun(run, houses.scratch / "model.safetensors");
        const SafetensorsReader reader(houses.scratch / "model.safetensors");
        const Settings scale = run.experiment().data.scale;
        VERIFY_NEAR(reader.read("dense.weight").values.at(0) / scale.numbers("std").at(0), 2000, 1);
        VERIFY_NEAR(reader.read("dense.bias").values.at(0),
                    priceOf(scale.numbers("mean").at(0), scale.numbers("mean").at(1)), 50);
    }

    void foreignWeightsGiveTheTargetsAsTheyAre()
    {
        Houses houses;
        writeSafetensors(houses.scratch / "start.safetensors",
                         Tensors{{"dense.weight", {{1, 2}, {0, 0}}}, {"dense.bias", {{1}, {7}}}});
        QCOMPARE(houses.estimateFrom(houses.scratch / "start.safetensors"), 7.0);
        const RunFolder fresh = houses.run(
            "fresh", {"training.steps=0", "training.init=start.safetensors", "model.layers.0.restore=false"});
        QCOMPARE(fresh.experiment().data.targetScale.type(), "mean_std");
    }

    void aLastActivationCanStillReachEveryTarget()
    {
        const auto scaleAfter = [](const std::string& type) {
            Houses houses(R"({"type": "dense", "units": 1}, {"type": ")" + type + R"("})");
            return houses.run("run", {"training.steps=0"}).experiment().data.targetScale;
        };
        QCOMPARE(scaleAfter("relu").numbers("mean"), std::vector{0.0});
        QCOMPARE(scaleAfter("sigmoid").type(), "none");
    }
};

STRATA_TEST(TargetScaleTest)
#include "TargetScaleTest.moc"
