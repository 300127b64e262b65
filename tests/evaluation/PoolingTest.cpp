#include "cli/Program.h"
#include "core/Files.h"
#include "core/Random.h"
#include "evaluation/Resampling.h"
#include "evaluation/Sorting.h"

#include <QJsonArray>
#include <fmt/core.h>

using namespace strata;

class PoolingTest : public QObject {
    Q_OBJECT

    /// 40 patients with three rows each. `marker` tells the outcome, but for every tenth patient.
    static void writePatients(const test::Scratch& scratch)
    {
        std::string table = "patient,marker,noise,outcome\n";
        Random random(1, Purpose::Synthesis);
        for (int row = 0; row < 120; ++row) {
            const int patient = row / 3;
            const bool isIll = patient % 2 == 0;
            const bool looksIll = patient % 20 < 2 ? !isIll : isIll;
            table += fmt::format("P{},{:.3f},{:.3f},{}\n", patient, (looksIll ? 4 : -4) + 0.3 * random.normal(),
                                 random.normal(), isIll ? "ill" : "normal");
        }
        scratch.write("patients.csv", table);
        scratch.write("patients.json",
                      R"({"format": 1, "model": {"input": [2], "layers": [{"type": "dense", "units": 2}]},
            "data": {"train": {"path": "patients.csv", "label_column": "outcome"}, "group": "patient", "validation": 0.5},
            "training": {"learning_rate": 0.1, "batch_size": 20, "epochs": 20}})");
    }

private slots:
    void intervalsRespectGroups()
    {
        std::vector<double> hits(400);
        std::vector<std::uint64_t> alone(400);
        std::vector<std::uint64_t> grouped(400);
        for (std::size_t at = 0; at < hits.size(); ++at) {
            alone[at] = at;
            grouped[at] = at / 4;
            hits[at] = static_cast<double>(grouped[at] % 2);
        }
        const Statistic share = ratioOf(hits, std::vector(400, 1.0));
        // 1.96 standard errors of a share of a half, among 400 and among 100.
        VERIFY_NEAR(Bootstrap(alone).estimate(share, 1, {}).high, 0.549, 0.01);
        VERIFY_NEAR(Bootstrap(grouped).estimate(share, 1, {}).high, 0.598, 0.015);
        VERIFY_NEAR(Bootstrap::widened({1, 1, 1}, 10, 10).low, 0.7225, 1e-3);
    }

    void aSweepPoolsItsFoldsAndPredictsWithAll()
    {
        const test::Scratch scratch;
        writePatients(scratch);
        const test::Outcome swept =
            test::runCli(scratch, {"sweep", "patients.json", "--folds", "4", "--out", "cv", "--json"});
        VERIFY_STATUS(swept, 0);
        const QJsonValue heldOut = swept.json()["held_out"];
        QCOMPARE(heldOut["samples"].toInt(), 120);
        QCOMPARE(heldOut["groups"].toInt(), 40);
        QCOMPARE(heldOut["positive"].toString(), "ill");
        QCOMPARE(heldOut["metrics"]["accuracy"]["value"].toDouble(), 0.9);
        QVERIFY(heldOut["metrics"]["accuracy"]["low"].toDouble() < 0.81); // Single rows would give 0.83.
        QCOMPARE(heldOut["mistakes"].toArray().size(), 12);

        scratch.write("new.csv", "marker,noise\n1,0\n");
        const auto chanceBy = [&](const QString& model) {
            return QString::fromStdString(test::runCli(scratch, {"predict", model, "new.csv"}).output)
                .section('\n', 1, 1)
                .section(',', 3, 3)
                .toDouble();
        };
        double sum = 0;
        for (const QJsonValue fold : heldOut["folds"].toArray())
            sum += chanceBy("cv/" + fold["run"].toString());
        QVERIFY(sum > 2);
        VERIFY_NEAR(chanceBy("cv"), sum / 4, 1e-5);
    }

    void aDifferenceIsTestedAgainstChance()
    {
        const test::Scratch scratch;
        writePatients(scratch);
        VERIFY_STATUS(test::runCli(scratch, {"train", "patients.json", "--out", "good"}), 0);
        VERIFY_STATUS(
            test::runCli(scratch,
                         {"train", "patients.json", "--out", "blind", "--set",
                          R"(model.layers=[{"type": "rescale", "factor": 0}, {"type": "dense", "units": 2}])"}),
            0);
        const QJsonObject same = test::runCli(scratch, {"evaluate", "good", "--against", "good", "--json"}).json();
        QCOMPARE(same["p"].toDouble(), 1);
        const test::Outcome other = test::runCli(scratch, {"evaluate", "good", "--against", "blind", "--json"});
        VERIFY_STATUS(other, 0);
        QVERIFY2(other.json()["p"].toDouble(1) < 0.05 && other.json()["high"].toDouble() < 0, other.output.c_str());
        const std::string told = test::runCli(scratch, {"evaluate", "good", "--against", "blind"}).output;
        VERIFY_CONTAINS(told, fmt::format("The difference is {:.2f}% (95% interval {:.2f}% to",
                                          -100 * other.json()["difference"].toDouble(),
                                          -100 * other.json()["high"].toDouble()));
    }

    void anExportPredictsAsItsRunDoes()
    {
        const test::Scratch scratch;
        writePatients(scratch);
        VERIFY_STATUS(test::runCli(scratch, {"train", "patients.json", "--out", "run"}), 0);
        scratch.write("new.csv", "noise,marker,patient\n0,1,Q7\n");
        const QString own = QString::fromStdString(test::runCli(scratch, {"predict", "run", "new.csv"}).output);
        for (const char* file : {"model.onnx", "model.safetensors"}) {
            VERIFY_STATUS(test::runCli(scratch, {"export", "run", "--to", file}), 0);
            const test::Outcome predicted = test::runCli(scratch, {"predict", file, "new.csv"});
            VERIFY_STATUS(predicted, 0);
            const QString text = QString::fromStdString(predicted.output);
            QCOMPARE(text.section('\n', 0, 0), own.section('\n', 0, 0));
            VERIFY_NEAR(text.section(',', -1).toDouble(), own.section(',', -1).toDouble(), 1e-4);
        }
    }

    void sortingReplacesNothingAndStaysInItsFolder()
    {
        const test::Scratch scratch;
        scratch.write("a/x.png", "one");
        scratch.write("b/x.png", "two");
        const std::vector<std::pair<InputOrigin, std::string>> samples{{{.file = scratch / "a/x.png"}, "cat"},
                                                                       {{.file = scratch / "b/x.png"}, "cat"},
                                                                       {{.file = scratch / "b/x.png"}, "../out"}};
        for (int round = 0; round < 2; ++round)
            QCOMPARE(copyIntoClassFolders(samples, scratch / "sorted"), 3);
        QCOMPARE(readFile(scratch / "sorted/cat/x.png"), "one");
        QCOMPARE(std::distance(std::filesystem::directory_iterator(scratch / "sorted/cat"), {}), 2);
        QVERIFY(!std::filesystem::exists(scratch / "out"));
    }
};

STRATA_TEST(PoolingTest)
#include "PoolingTest.moc"
