#include "core/Files.h"
#include "evaluation/Inference.h"
#include "runs/loop/RunWriter.h"
#include "runs/store/RunJson.h"
#include "support/Support.h"

#include <cmath>

using namespace strata;
using namespace strata::test;

namespace {

Experiment anExperiment()
{
    return loadExperiment(sourcePath("resources/templates/mlp.json"));
}

Scores validated(std::int64_t step, double accuracy, double loss = 1)
{
    return {step, {{"validation/accuracy", accuracy}, {"validation/loss", loss}}};
}

} // namespace

class RunFolderTest : public QObject {
    Q_OBJECT

private slots:
    /// The sample was written by the first Strata. It must never be made anew: it stands for users' stored runs.
    void readsFormat1()
    {
        const RunFolder run(sourcePath("tests/runs/format-1/run"));
        QCOMPARE(run.record().state, RunState::Finished);
        QCOMPARE(run.record().name, "Format 1");
        QCOMPARE(run.record().steps, 4);
        QCOMPARE(run.record().parameters, 38);
        VERIFY_CONTAINS(run.messages().back().text, "computes in fp32");
        QCOMPARE(run.curves().at("train/loss").size(), 4);
        QCOMPARE(run.checkpoint("last").position.epochsClosed, 2);

        const std::string points = sourcePath("tests/runs/format-1/points.csv").string();
        for (const auto& [kind, metric] : {std::pair(WeightKind::Raw, "validation/loss"),
                                           std::pair(WeightKind::Average, "validation_average/loss")}) {
            const TrainedModel model =
                loadTrainedModel(run, "last", kind, {"data.train.path=" + points, "data.validation.path=" + points});
            const Evaluation evaluation = Inference(model).evaluate(Split::Validation, [](const std::string&) {});
            VERIFY_NEAR(evaluation.score.metrics.at("loss"), run.curves().at(metric).back().value, 1e-5);
        }
    }

    void aRecordComesBackAsWritten()
    {
        const RunRecord record{.state = RunState::Diverged,
                               .failure = "It \"broke\".",
                               .name = "Größe",
                               .started = 1'800'000'123,
                               .version = "1.2.3",
                               .device = "cpu",
                               .deviceDescription = "Some processor",
                               .threads = 3,
                               .dataFingerprint = "abc",
                               .syntheticData = true,
                               .trainingSamples = 4,
                               .parameters = 5'000'000'000,
                               .trainable = 6,
                               .stepsPerEpoch = 7,
                               .plannedSteps = 8,
                               .steps = 9,
                               .seconds = 0.1,
                               .best = validated(7, 0.5),
                               .last = {9, {{"train/loss", INFINITY}}}};
        QVERIFY(parseRunRecord(formatRunRecord(record), "run.json") == record);
        VERIFY_CONTAINS(inputErrorOf([] { parseRunRecord(R"({"format": 3})", "run.json"); }), "a newer Strata");
    }

    void ranksByErrorRateThenAccuracyThenLoss()
    {
        QVERIFY(validated(1, 0.9, 2).beats(validated(2, 0.8, 1)));
        QVERIFY(validated(1, 0.9, 1).beats(validated(2, 0.9, 2)));
        QVERIFY(validated(1, 0).beats({}));
        QVERIFY(!validated(1, 0.9, NAN).beats({}));
        QVERIFY(!Scores().beats({}));
        Scores fewerErrors = validated(1, 0.1);
        Scores moreLines = validated(2, 0.2);
        fewerErrors.values["validation/cer"] = 0.01;
        moreLines.values["validation/cer"] = 0.02;
        QVERIFY(fewerErrors.beats(moreLines));
    }

    void metricsHaveTheStatedDigits()
    {
        std::string rows;
        appendMetricsRow(rows, {"train/loss", {.step = 1, .epoch = 0.25, .seconds = 1.5, .value = 1.0 / 3}});
        appendMetricsRow(rows, {"train/loss", {.step = 2, .epoch = 0.5, .seconds = 2, .value = -NAN}});
        appendMetricsRow(rows, {"other", {.step = 2, .epoch = 0.5, .seconds = 2, .value = INFINITY}});
        QCOMPARE(rows, "1,0.25,1.500000,train/loss,0.333333333\n"
                       "2,0.5,2.000000,train/loss,nan\n"
                       "2,0.5,2.000000,other,inf\n");

        const Scratch scratch;
        rows.insert(0, metricsHeader);
        const Curves curves = readMetrics(scratch.write("half.csv", rows + "3,0.75,2.500000,train/loss,0.1"));
        QCOMPARE(curves.at("train/loss").size(), 2);
        QCOMPARE(curves.at("train/loss")[0].value, 0.333333333);
        QVERIFY(std::isnan(curves.at("train/loss")[1].value));
        QVERIFY(std::isinf(curves.at("other")[0].value));
        VERIFY_CONTAINS(inputErrorOf([&] { readMetrics(scratch.write("bad.csv", rows + "3,1,2,a,0,1\n")); }), "line 5");
    }

    void aRunIsRunningOnlyWhileItsWriterLives()
    {
        const Scratch scratch;
        {
            const RunWriter writer(scratch / "run", anExperiment(), {});
            QCOMPARE(RunFolder(scratch / "run").record().state, RunState::Running);
            VERIFY_CONTAINS(inputErrorOf([&] { const RunLock second(scratch / "run"); }), "by another run");
        }
        QCOMPARE(RunFolder(scratch / "run").record().state, RunState::Failed);
    }

    void keepsTheBestAndTheLastCheckpoints()
    {
        const Scratch scratch;
        RunWriter writer(scratch / "run", anExperiment(), {});
        const auto position = [](int step) { return RunPosition{step, step / 3.0, step - 1, step / 7.0, 10 * step}; };
        for (int step = 1; step <= 6; ++step)
            writer.save(position(step), validated(step, 0.5), Tensors{{"w", {{1}, {1}}}}, {.best = validated(2, 0.9)});

        const RunFolder run(scratch / "run");
        QCOMPARE(run.checkpoint("best").position.step, 2);
        QVERIFY(run.checkpoint("last").position == position(6));
        QVERIFY(run.checkpoint("4").scores == validated(4, 0.5));
        VERIFY_CONTAINS(inputErrorOf([&] { run.checkpoint("3"); }), "It has them at: 2, 4, 5, 6.");
        VERIFY_CONTAINS(inputErrorOf([&] { run.checkpoint("newest"); }), "best, last or a step");
    }

    void listsRunsNewestFirstAndNamesTheNext()
    {
        const Scratch scratch;
        QCOMPARE(newRunPath(scratch / "absent", "../ Text: lines! "), scratch / "absent/text-lines-1");
        QCOMPARE(newRunPath(scratch.path(), "?"), scratch / "run-1");
        for (const auto& [name, started] : {std::pair("mlp-9", 20), std::pair("mlp-10", 20), std::pair("old-50", 10)})
            RunWriter(scratch / name, anExperiment(), {.record = {.started = started}});
        scratch.write("damaged/run.json", "{");
        scratch.write("notes.txt", "");

        QStringList names;
        for (const RunFolder& run : listRuns(scratch.path()))
            names << run.path().filename().c_str();
        QCOMPARE(names, QStringList({"mlp-10", "mlp-9", "old-50"}));
        QCOMPARE(newRunPath(scratch.path(), "MLP"), scratch / "mlp-11");
    }

    void runsGoWhereXdgSays()
    {
        qputenv("HOME", "/home/user");
        qputenv("XDG_DATA_HOME", "relative");
        QCOMPARE(defaultRunsFolder(), "/home/user/.local/share/strata/runs");
        qputenv("XDG_DATA_HOME", "/data");
        QCOMPARE(defaultRunsFolder(), "/data/strata/runs");
    }
};

STRATA_TEST(RunFolderTest)
#include "RunFolderTest.moc"
