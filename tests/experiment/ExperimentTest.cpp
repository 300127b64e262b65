#include "layers/Catalogue.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <QStringEncoder>

using namespace strata;
using namespace strata::test;

namespace {

const std::string sample = R"({
  "format": 1,
  "name": "Ziffern für alle",
  "model": {
    "input": [8, 8, 1],
    "layers": [
      {"type": "conv", "name": "conv", "filters": 32, "kernel": [3, 1], "padding": [[2, 0], 1], "l2": 0.0001},
      {"type": "block", "name": "stage", "repeat": 2, "layers": [
        {"type": "branches", "name": "unit", "merge": "add", "branches": [
          [
            {"type": "dense", "name": "dense", "units": 32, "init": {"type": "truncated_normal", "stddev": 0.1}}
          ],
          []
        ]}
      ]},
      {"type": "max_pool", "name": "max_pool", "size": 2}
    ]
  },
  "data": {
    "train": "../data/train.npz",
    "test": "/data/test.npz"
  },
  "training": {
    "learning_rate": 0.01,
    "epochs": 2,
    "init": "start.safetensors"
  }
}
)";

Experiment with(const std::vector<std::string>& overrides)
{
    return parseExperiment(sample, "/home/lab/a.json", overrides);
}

} // namespace

class ExperimentTest : public QObject {
    Q_OBJECT

private slots:
    void savingGivesOneLayerALineAndNoDefaults()
    {
        QCOMPARE(formatExperiment(with({"training.seed=1", "model.layers.0.bias=true"})), sample);
    }

    void spelledOutItStatesEveryDefault()
    {
        const std::string text = formatExperiment(with({}), Defaults::SpelledOut);
        VERIFY_CONTAINS(text, R"("size": 2, "stride": 2, "padding": "valid")");
        VERIFY_CONTAINS(text, R"({"type": "adam", "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-08, "weight_decay": 0})");
        QCOMPARE(formatExperiment(parseExperiment(text, "a.json"), Defaults::SpelledOut), text);
    }

    void randomExperimentsReadBackEqual()
    {
        for (std::uint64_t seed = 0; seed < 50; ++seed) {
            const Experiment experiment = randomExperiment(seed);
            QVERIFY(parseExperiment(formatExperiment(experiment), "test.json") == experiment);
            QVERIFY(parseLayers(formatLayers(experiment.model.layers)) == experiment.model.layers);
        }
    }

    void windowsEncodingsReadTheSame()
    {
        const QString text = QString::fromStdString(sample).replace("\n", "\r\n");
        for (const auto encoding : {QStringEncoder::Utf8, QStringEncoder::Utf16LE, QStringEncoder::Utf16BE}) {
            const QByteArray bytes = QStringEncoder(encoding, QStringEncoder::Flag::WriteBom).encode(text);
            QCOMPARE(formatExperiment(parseExperiment(bytes.toStdString(), "a.json")), sample);
        }
    }

    void faultsAreNamedWithTheirPlace_data()
    {
        QTest::addColumn<QString>("from");
        QTest::addColumn<QString>("to");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* from, const QString& to, const char* message) {
            QTest::newRow(message) << from << to << message;
        };
        row("\"filters\"", "\"filter\"", R"(a.json, model.layers[0]: Unknown key "filter". Did you mean "filters"?)");
        row(R"("type": "dense")", R"("type": "Dens")",
            R"(model.layers[1].layers[0].branches[0][0].type: "Dens" is unknown. Did you mean "dense"?)");
        row(R"("filters": 32, )", "", R"(model.layers[0]: "filters" is missing.)");
        row(R"("filters": 32)", R"("filters": 3.5)", "filters: Must be a whole number, not 3.5.");
        row(R"("filters": 32)", R"("filters": "32")", R"(Must be a whole number, not "32".)");
        row("[3, 1]", "[3, 0]", "kernel[1]: Must be at least 1");
        row("[2, 0]", "[2]", "padding[0]: Must be one size or a [before, after] pair.");
        row(R"("epochs": 2)", R"("epochs": 2, "epochs": 3)", "training.epochs: This key is given twice.");
        row(R"("epochs": 2,)", R"("epochs": 2)", "a.json, line 26, column 10: This is not valid JSON");
        row("0.01", "1e999", "This is not valid JSON");
        row(R"("name": "stage")", R"("name": "conv")", R"(is also named "conv")");
        row(R"("name": "stage")", R"("name": "a.b")", "layers[1].name: A name cannot");
        row(R"("format": 1)", R"("format": 2, "novelty": 1)", "has format 2");
        row("[8, 8, 1]", QString(5000, '['), "nested more than 128 deep");
    }

    void faultsAreNamedWithTheirPlace()
    {
        QFETCH(QString, from);
        QFETCH(QString, to);
        QFETCH(QString, message);
        const std::string text = QString::fromStdString(sample).replace(from, to).toStdString();
        VERIFY_CONTAINS(inputErrorOf([&] { parseExperiment(text, "a.json"); }), message.toStdString());
    }

    void damagedFilesAreReadOrRefusedCleanly()
    {
        int refused = 0;
        for (std::uint64_t seed = 0; seed < 2000; ++seed) {
            Random random(seed, Purpose::Synthesis);
            std::string text = sample;
            const std::size_t at = random.below(text.size());
            const std::size_t source = random.below(text.size());
            text.replace(at, random.below(6), sample.substr(source, random.below(6)));
            // Any other exception fails the test.
            refused += inputErrorOf([&] { analyse(parseExperiment(text, "a.json").model); }) == "no error" ? 0 : 1;
        }
        QVERIFY(refused > 1000 && refused < 2000);
    }

    void overridesReachAnyKey()
    {
        const Experiment changed = with({"model.layers.stage.layers.unit.branches.0.dense.units=7",
                                         "training.learning_rate.warmup=5", "training.optimizer.beta1=0.5",
                                         "name=plain words", "training.epochs=null", "model.layers.max_pool=null"});
        QCOMPARE(changed.model.layers[1].lists[0][0].lists[0][0].settings.integer("units"), 7);
        QCOMPARE(changed.model.layers.size(), 2U);
        QCOMPARE(changed.training.learningRate.number("value"), 0.01);
        QCOMPARE(changed.training.learningRate.integer("warmup"), 5);
        QCOMPARE(changed.training.optimizer.number("beta1"), 0.5);
        QCOMPARE(changed.name, "plain words");
        QVERIFY(!changed.training.settings.has("epochs"));
        VERIFY_CONTAINS(inputErrorOf([] { with({"training.epoch=3"}); }), R"(Did you mean "epochs"?)");
        VERIFY_CONTAINS(inputErrorOf([] { with({"model.layers.stag.repeat=3"}); }), R"(Did you mean "stage"?)");
        VERIFY_CONTAINS(inputErrorOf([] { with({"model.layers.3.size=3"}); }), "has 3 items");
        VERIFY_CONTAINS(inputErrorOf([] { with({"epochs"}); }), "dotted.key=VALUE");
    }

    void pathsKeepNamingTheSameFiles()
    {
        const Scratch scratch;
        const Experiment experiment = loadExperiment(scratch.write("lab/a.json", sample));
        const Experiment moved = relocated(experiment, scratch / "other/deeper");
        QCOMPARE(moved.data.train.paths[0], "../../data/train.npz");
        QCOMPARE(moved.data.test.paths[0], "/data/test.npz");
        QCOMPARE(moved.training.settings.text("init"), "../../lab/start.safetensors");
        QCOMPARE(withAbsolutePaths(moved).data.train.paths[0], experiment.resolve("../data/train.npz").string());
    }

    void typedValuesReadAsPeopleMeanThem()
    {
        const Schema& conv = findLayerType("conv")->schema;
        const auto reads = [&](const char* key, const char* text, const Value& value) {
            return parseValue(*conv.find(key), text) == value &&
                   parseValue(*conv.find(key), formatValue(value)) == value;
        };
        QVERIFY(reads("kernel", " 5 ", std::int64_t{5}));
        QVERIFY(reads("kernel", "3×1", std::vector{3, 1}));
        QVERIFY(reads("kernel", "[3]", std::vector{3}));
        QVERIFY(reads("padding", "valid", std::string("valid")));
        QVERIFY(reads("padding", "1, 2", std::vector<Padding>{{1, 1}, {2, 2}}));
        QVERIFY(reads("padding", "[[0, 1], 2]", std::vector<Padding>{{0, 1}, {2, 2}}));
        QVERIFY(reads("l2", ".5", 0.5));
        QVERIFY(reads("l2", "", {}));
        QVERIFY(reads("shares", "12", std::string("12")));
        QCOMPARE(inputErrorOf([&] { parseValue(*conv.find("l2"), "0,5"); }), R"(Must be a number, not "0,5".)");
    }
};

STRATA_TEST(ExperimentTest)
#include "ExperimentTest.moc"
