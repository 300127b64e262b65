#include "cli/Program.h"
#include "core/Files.h"
#include "core/Random.h"
#include "runs/store/RunFolder.h"

#include <fmt/core.h>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

constexpr int noiseFeatures = 32;

/// Noise with random labels, which a network can only learn by heart. The rows run from `first` to `last`.
std::string noiseTable(int first, int last)
{
    std::string table = "site,outcome";
    for (int column = 0; column < noiseFeatures; ++column)
        table += fmt::format(",f{}", column);
    const int step = first <= last ? 1 : -1;
    for (int row = first; row != last + step; row += step) {
        Random random(row, Purpose::Synthesis);
        table += fmt::format("\n{},{}", row % 5 == 0 ? "north" : "south", random.chance(0.5) ? "yes" : "no");
        for (int column = 0; column < noiseFeatures; ++column)
            table += fmt::format(",{:.3f}", random.normal());
    }
    return table + '\n';
}

/// Trains "run" until it knows its 160 samples by heart. 80 more validate.
Outcome learnByHeart(const Scratch& scratch)
{
    scratch.write("noise.csv", noiseTable(0, 299));
    std::string features = R"("f0")";
    for (int column = 1; column < noiseFeatures; ++column)
        features += fmt::format(R"(, "f{}")", column);
    scratch.write("noise.json", R"({"format": 1, "model": {"input": [32], "layers": [
        {"type": "dense", "units": 64}, {"type": "relu"}, {"type": "dense", "units": 2}]},
        "training": {"learning_rate": 0.02, "batch_size": 160, "epochs": 40, "monitoring": false},
        "data": {"validation": 0.3333, "train": {"path": "noise.csv", "label_column": "outcome",
        "where": "site == south", "feature_columns": [)" +
                                    features + "]}}}");
    return runCli(scratch, {"train", "noise.json", "--out", "run", "--threads", "1"});
}

QJsonObject scoreLast(const Scratch& scratch, const QString& run, const QStringList& more = {})
{
    return runCli(scratch, QStringList{"evaluate", run, "--json", "--checkpoint", "last", "--threads", "1"} + more)
        .json();
}

/// Chance is 0.5, and a leak gives nearly 1.
constexpr double mostByChance = 0.68;

} // namespace

class LeakTest : public QObject {
    Q_OBJECT

private slots:
    void addedReorderedAndMovedDataLeavesTheScoreAlone()
    {
        const Scratch scratch;
        VERIFY_STATUS(learnByHeart(scratch), 0);
        QVERIFY(scoreLast(scratch, "run", {"--split", "train"})["accuracy"].toDouble() > 0.98);
        const QJsonObject before = scoreLast(scratch, "run");
        QCOMPARE(before["samples"].toInt(), 80);
        QVERIFY(before["accuracy"].toDouble() < mostByChance);

        scratch.write("noise.csv", noiseTable(310, 0));
        QCOMPARE(scoreLast(scratch, "run")["accuracy"], before["accuracy"]);
        fs::rename(scratch / "noise.csv", scratch / "moved.csv");
        QCOMPARE(scoreLast(scratch, "run", {"--set", "data.train=moved.csv"})["accuracy"], before["accuracy"]);

        const std::int64_t best = RunFolder(scratch / "run").record().best.step;
        VERIFY_STATUS(
            runCli(scratch, {"resume", "run", "--set", "data.train=moved.csv", "--set", "training.epochs=44"}), 0);
        const RunFolder resumed(scratch / "run");
        QCOMPARE(resumed.experiment().data.train.options.text("where"), "site == south");
        QCOMPARE(resumed.record().trainingSamples, 168);
        QVERIFY(*resumed.record().best.find("validation/accuracy") < mostByChance);
        QVERIFY(resumed.record().best.step == best || resumed.record().best.step > 40);
        QCOMPARE(scoreLast(scratch, "run")["samples"].toInt(), 80);
    }

    void noDescendantValidatesOnWhatAnAncestorHasSeen()
    {
        const Scratch scratch;
        VERIFY_STATUS(learnByHeart(scratch), 0);
        scratch.write("noise.csv", noiseTable(319, 0));
        VERIFY_STATUS(runCli(scratch, {"export", "run", "--to", "weights.safetensors", "--checkpoint", "last"}), 0);
        const QString checkpoint = RunFolder(scratch / "run").checkpoint("last").file.c_str();
        const QStringList untrained{"--set", "training.steps=0", "--set", "data.validation=0.9"};

        VERIFY_STATUS(
            runCli(scratch, QStringList{"train", "noise.json", "--out", "a", "--init", checkpoint} + untrained), 0);
        VERIFY_STATUS(runCli(scratch, QStringList{"train", "noise.json", "--out", "b", "--init", "a"} + untrained), 0);
        VERIFY_STATUS(
            runCli(scratch,
                   QStringList{"train", "noise.json", "--out", "c", "--init", "weights.safetensors"} + untrained),
            0);
        VERIFY_STATUS(runCli(scratch, {"fork", "run", "--out", "d", "--set", "data.validation=0.9"}), 0);
        for (const char* heir : {"a", "b", "c", "d"}) {
            const QJsonObject score = scoreLast(scratch, heir);
            QCOMPARE(score["samples"].toInt(), 96);
            QVERIFY(score["accuracy"].toDouble() < mostByChance);
        }
    }

    void aNewTestSetNeedsNoTrainingDataAndCountsItsOverlap()
    {
        const Scratch scratch;
        VERIFY_STATUS(learnByHeart(scratch), 0);
        fs::rename(scratch / "noise.csv", scratch / "all.csv");
        scratch.write("new.csv", noiseTable(300, 349));
        const QJsonObject fresh = scoreLast(scratch, "run", {"--set", "data.test=new.csv"});
        QCOMPARE(fresh["samples"].toInt(), 50);
        QCOMPARE(fresh["also_trained_on"].toInt(-1), 0);
        const QJsonObject seen = scoreLast(scratch, "run", {"--set", "data.test=all.csv"});
        QCOMPARE(seen["samples"].toInt(), 300);
        QCOMPARE(seen["also_trained_on"].toInt(), 160);
    }

    /// The run was trained by the first release, which dealt 10 of the 40 visits to validation regardless of patient.
    void aRunOfFormat1KeepsItsSplitButNotItsLeaks()
    {
        const Scratch scratch;
        fs::copy(sourcePath("tests/runs/format-1"), scratch.path(), fs::copy_options::recursive);
        const QStringList moved{"--set", "data.train=visits.csv"};
        const QJsonObject asTrained = scoreLast(scratch, "dealt", moved + QStringList{"--set", "data.group=false"});
        QCOMPARE(asTrained["samples"].toInt(), 10);
        VERIFY_NEAR(asTrained["loss"].toDouble(), *RunFolder(scratch / "dealt").record().last.find("validation/loss"),
                    1e-5);
        QCOMPARE(scoreLast(scratch, "dealt", moved)["samples"].toInt(), 8);

        fs::copy(scratch / "dealt", scratch / "extended", fs::copy_options::recursive);
        VERIFY_STATUS(runCli(scratch, QStringList{"resume", "extended", "--set", "training.epochs=3"} + moved), 0);
        VERIFY_NEAR(RunFolder(scratch / "extended").curves().at("train/loss").back().value, 0.472359371, 1e-5);
        QCOMPARE(scoreLast(scratch, "extended")["samples"].toInt(), 8);

        scratch.write("visits.csv", readFile(scratch / "visits.csv") + "p99,1,1,left\n");
        const Outcome changed = runCli(scratch, QStringList{"evaluate", "dealt"} + moved);
        VERIFY_STATUS(changed, 2);
        VERIFY_CONTAINS(changed.errors, "every sample of its training source counts as trained on");
    }

    /// The sample must never be made anew: it stands for users' stored runs, whose hashes must keep their meaning.
    void aRunOfFormat2StillKnowsItsSamples()
    {
        const Scratch scratch;
        fs::copy(sourcePath("tests/runs/format-2"), scratch.path(), fs::copy_options::recursive);
        scratch.write("visits.csv", readFile(sourcePath("tests/runs/format-1/visits.csv")) + "p99,1,1,left\n");
        const QJsonObject score = scoreLast(scratch, "run", {"--set", "data.train=visits.csv"});
        VERIFY_NEAR(score["loss"].toDouble(), *RunFolder(scratch / "run").record().last.find("validation/loss"), 1e-5);
        QCOMPARE(scoreLast(scratch, "run", {"--set", "data.test=visits.csv"})["also_trained_on"].toInt(), 29);
    }
};

STRATA_TEST(LeakTest)
#include "LeakTest.moc"
