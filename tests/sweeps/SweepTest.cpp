#include "cli/Program.h"
#include "core/Files.h"
#include "core/Random.h"
#include "runs/store/RunFolder.h"
#include "runs/store/RunLabel.h"
#include "sweeps/Results.h"
#include "sweeps/RunSettings.h"
#include "sweeps/SweepJson.h"
#include "sweeps/Trials.h"

#include <QJsonArray>

#include <csignal>
#include <set>

using namespace strata;
using namespace strata::test;

namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

constexpr auto tinyExperiment = R"({
  "model": {"input": [2], "layers": [
    {"type": "block", "name": "body", "layers": [{"type": "dense", "name": "hidden", "units": 8}, {"type": "tanh"}]},
    {"type": "dense", "name": "scores", "units": 3}
  ]},
  "data": {"train": "points.csv", "validation": 0.3, "scale": "standardize"},
  "training": {"learning_rate": 0.05, "batch_size": 10, "epochs": 4}
})";

/// Three clouds that overlap a little.
void writeTiny(const Scratch& scratch)
{
    Random random(1, Purpose::Synthesis);
    std::string table = "x,y,label\n";
    for (int sample = 0; sample < 150; ++sample) {
        table += std::to_string(random.normal() + 3 * (sample % 3 == 1)) + ',' +
                 std::to_string(random.normal() + 3 * (sample % 3 == 2)) + ',' + "abc"[sample % 3] + '\n';
    }
    scratch.write("points.csv", table);
    scratch.write("tiny.json", tinyExperiment);
}

Outcome sweep(const Scratch& scratch, const QStringList& arguments)
{
    return runCli(scratch, QStringList{"sweep", "tiny.json", "--out", "out", "--threads", "1"} + arguments);
}

Sweep stored(const Scratch& scratch)
{
    return parseSweep(readFile(scratch / "out" / sweepFile), sweepFile);
}

Texts differing(const std::vector<Texts>& overrides)
{
    std::vector<RunSettings> settings;
    settings.reserve(overrides.size());
    std::vector<const RunSettings*> runs;
    runs.reserve(overrides.size());
    for (const Texts& each : overrides)
        runs.push_back(&settings.emplace_back(parseExperiment(tinyExperiment, {}, each)));
    return differingKeys(runs);
}

} // namespace

class SweepTest : public QObject {
    Q_OBJECT

private slots:
    void readsValues()
    {
        QCOMPARE(parseAxis("k", "32, 64,1e-3").values, (Texts{"32", "64", "0.001"}));
        QCOMPARE(parseAxis("k", R"([3,1],{"type":"sgd","momentum":0.9},"a,b",adam,"7")").values,
                 (Texts{"[3, 1]", R"({"type": "sgd", "momentum": 0.9})", "a,b", "adam", R"("7")"}));
        QCOMPARE(parseAxis("k", "../a,../b").values, (Texts{"../a", "../b"}));
        QCOMPARE(parseAxis("k", "-1..2").everyValue(), (Texts{"-1", "0", "1", "2"}));

        const std::vector<std::pair<std::string, std::string>> faults{
            {"", "missing"},       {"1,,2", "missing"}, {"0.1,1e-1", "twice"}, {"[1,2", "partner"}, {"3..1", "lower"},
            {"log:0..1", "above"}, {"1..3,7", "range"}, {"0.1..0.5", "grid"},  {"1..inf", "lower"}, {"1...3", "range"}};
        for (const auto& [values, word] : faults)
            VERIFY_CONTAINS(inputErrorOf([&text = values] { parseAxis("k", text).everyValue(); }), word);
    }

    void drawsWithinRangesAndNeverTwice()
    {
        const Experiment experiment = parseExperiment(tinyExperiment, {});
        SweepDesign design{
            .axes = {parseAxis("a", "log:1e-4..1.0"), parseAxis("b", "1..3"), parseAxis("c", "0.999..0.9999")},
            .draws = 400};
        const Sweep many = planSweep("t", experiment, design);
        int small = 0;
        std::set<std::string> wholes;
        for (const Trial& trial : many.trials) {
            const double rate = std::stod(trial.variant[0].second);
            const double decay = std::stod(trial.variant[2].second);
            QVERIFY(rate >= 1e-4 && rate <= 1 && decay >= 0.999 && decay <= 0.9999);
            small += rate < 1e-2 ? 1 : 0;
            wholes.insert(trial.variant[1].second);
        }
        VERIFY_NEAR(small, 200, 40);
        QCOMPARE(wholes, (std::set<std::string>{"1", "2", "3"}));
        design.draws = 5;
        QVERIFY(planSweep("t", experiment, design).trials.back() == many.trials[4]);

        design = {.axes = {parseAxis("a", "1,2,3")}, .draws = 4};
        VERIFY_CONTAINS(inputErrorOf([&] { planSweep("t", experiment, design); }), "only 3 combinations");
        design = {.axes = {parseAxis("a", "1..200"), parseAxis("b", "1..200")}};
        VERIFY_CONTAINS(inputErrorOf([&] { planSweep("t", experiment, design); }), "more than 10,000");
    }

    void crossesSettingsSeedsAndFolds()
    {
        const Sweep planned = planSweep("t", parseExperiment(tinyExperiment, {}),
                                        {.axes = {parseAxis("model.layers.body.layers.hidden.units", "4,16"),
                                                  parseAxis("training.optimizer", "sgd,adam")},
                                         .seeds = 2,
                                         .folds = 3});
        QCOMPARE(planned.trials.size(), 24);
        const Experiment last = planned.experimentOf(planned.trials.back());
        QCOMPARE(last.model.layers[0].lists[0][0].settings.integer("units"), 16);
        QCOMPARE(last.training.seed(), 2);
        QCOMPARE(last.data.folds->integer("index"), 2);
        QCOMPARE(planned.experimentOf(planned.trials.front()).training.optimizer.type(), "sgd");
        QVERIFY(parseSweep(formatSweep(planned), "f") == planned);

        std::vector<RunSettings> settings;
        settings.reserve(25);
        std::vector<const RunSettings*> runs;
        runs.reserve(25);
        for (const Trial& trial : planned.trials)
            runs.push_back(&settings.emplace_back(planned.experimentOf(trial)));
        runs.push_back(runs.front());
        const auto groups = groupRepeats(runs);
        QCOMPARE(groups.size(), 5);
        QCOMPARE(groups[1], (std::vector<std::size_t>{6, 7, 8, 9, 10, 11}));
        QCOMPARE(groups[4], std::vector<std::size_t>{24});
    }

    void namesOnlyTheSettingsThatDiffer()
    {
        QCOMPARE(differing({{}, {"name=other"}}), Texts{});
        QCOMPARE(differing({{}, {"training.seed=2", "model.layers.body.layers.hidden.units=3"}}),
                 (Texts{"model.layers.body.layers.hidden.units", "training.seed"}));
        QCOMPARE(differing({{}, {"training.optimizer=sgd"}}), Texts{"training.optimizer.type"});
        QCOMPARE(
            differing({{}, {"training.optimizer=sgd"}, {"training.optimizer=sgd", "training.optimizer.momentum=0.9"}}),
            (Texts{"training.optimizer.momentum", "training.optimizer.type"}));
        QCOMPARE(differing({{}, {"training.clip_norm=1"}}), Texts{"training.clip_norm"});
        QCOMPARE(differing({{}, {"model.layers.body=null"}}), Texts{"model"});
    }

    void measuresSpreadAndFront()
    {
        const Spread spread = spreadOf(std::vector{2.0, 4.0, 9.0});
        QCOMPARE(spread.mean, 5.0);
        QCOMPARE(spread.deviation, std::sqrt(13.0));
        QCOMPARE(paretoFront(std::vector<Tradeoff>{{1, 5}, {2, 5}, {2, 3}, {2, 3}, {3, 4}, {9, 1}}),
                 (std::vector{true, false, true, true, false, true}));
    }

    void readsEveryStoredFormat()
    {
        const std::string text = readFile(sourcePath("tests/sweeps/samples/sweep-1.json"));
        const Sweep sample = parseSweep(text, "sweep.json");
        QCOMPARE(describeTrial(sample.trials[1]),
                 "model.layers.scores.units=3, training.optimizer=sgd, seed 1, fold 1");
        QCOMPARE(sample.trials[0].state, TrialState::StoppedEarly);
        QCOMPARE(sample.trials[0].scores.at("test/accuracy"), 0.5);
        QCOMPARE(sample.experimentOf(sample.trials[1]).data.folds->integer("count"), 3);
        QVERIFY(sample.experimentOf(sample.trials[1]).data.hasFormat1Conventions);
        QVERIFY(parseQueue(formatQueue({sample, sample}), "queue.json") == std::vector({sample, sample}));
        VERIFY_CONTAINS(inputErrorOf([] { parseSweep(R"({"format": 3})", "sweep.json"); }), "newer Strata");

        const Sweep second = parseSweep(readFile(sourcePath("tests/sweeps/samples/sweep-2.json")), "sweep.json");
        QVERIFY(second.trials.at(1).state == TrialState::Finished && !second.experiment.data.hasFormat1Conventions);
        QVERIFY(parseQueue(readFile(sourcePath("tests/sweeps/samples/queue-2.json")), "queue.json").at(0) == second);

        const auto queue = parseQueue(readFile(sourcePath("tests/sweeps/samples/queue-1.json")), "queue.json");
        QCOMPARE(queue.at(0).trials.at(0).failure, "No data.");
        QVERIFY(!queue.at(0).experiment.data.hasFormat1Conventions);
        const Scratch run;
        run.write(runLabelFile, readFile(sourcePath("tests/sweeps/samples/label-1.json")));
        QVERIFY(readRunLabel(run.path()) == (RunLabel{"Wide baseline", "Before the labels were fixed"}));
    }

    void checksEveryTrialBeforeTheFirst()
    {
        const Scratch scratch;
        writeTiny(scratch);
        const std::vector<std::pair<QStringList, std::string>> faults{
            {{"--vary", "training.batch_size=8,0"}, "training.batch_size=0"},
            {{"--vary", "model.layers.scores.units=3,2"}, "units=2"},
            {{"--vary", "model.layers.score.units=3,4"}, "\"scores\""},
            {{"--vary", "data.train=points.csv,absent.csv"}, "absent.csv"},
            {{"--vary", "training.seed=1,2", "--seeds", "2"}, "training.seed"},
            {{"--seeds", "4", "--stop-poor", "--set", "data.validation=0"}, "no validation split"},
            {{"--folds", "2"}, "two folds"},
            {{}, "--vary"}};
        for (const auto& [arguments, cause] : faults) {
            const Outcome outcome = sweep(scratch, arguments);
            VERIFY_STATUS(outcome, 2);
            VERIFY_CONTAINS(outcome.errors, cause);
        }
        VERIFY_STATUS(sweep(scratch, {"--seeds", "2", "--dry-run"}), 0);
        QVERIFY(!fs::exists(scratch / "out"));
    }

    void crossValidatesAsTrainAndEvaluateWould()
    {
        const Scratch scratch;
        writeTiny(scratch);
        const Outcome outcome = sweep(scratch, {"--folds", "3", "--json"});
        VERIFY_STATUS(outcome, 0);
        const QJsonObject json = outcome.json();
        std::vector<double> losses;
        for (const auto& trial : json["trials"].toArray())
            losses.push_back(trial.toObject()["scores"].toObject()["test/loss"].toDouble());
        QCOMPARE(std::set(losses.begin(), losses.end()).size(), 3);
        QCOMPARE(json["variants"][0]["scores"]["test/loss"]["mean"].toDouble(), spreadOf(losses).mean);

        VERIFY_STATUS(runCli(scratch, {"train", "tiny.json", "--out", "alone", "--threads", "1", "--set",
                                       R"(data.folds={"count": 3, "index": 2})"}),
                      0);
        QCOMPARE(runCli(scratch, {"evaluate", "alone", "--json", "--threads", "1"}).json()["loss"].toDouble(),
                 losses[2]);

        const Outcome again = sweep(scratch, {"--folds", "3"});
        VERIFY_CONTAINS(again.output, "Mean of 3");
        VERIFY_CONTAINS(again.output, " ± ");
        QCOMPARE(listRuns(scratch / "out").size(), 3);
        VERIFY_CONTAINS(sweep(scratch, {"--folds", "4"}).errors, "holds another sweep");
    }

    void goesOnPastRunsThatFailOrDiverge()
    {
        const Scratch scratch;
        writeTiny(scratch);
        // Checking reads only the header of these weights, so their NaNs show when a run begins.
        const std::string header = R"({"scores.bias":{"dtype":"F32","shape":[3],"data_offsets":[0,12]}})";
        scratch.write("nan.safetensors",
                      static_cast<char>(header.size()) + std::string(7, '\0') + header + std::string(12, '\xFF'));
        const Outcome outcome = sweep(scratch, {"--vary", "training.init=nan.safetensors,null", "--vary",
                                                "training.learning_rate=3e38,0.05", "--json"});
        VERIFY_STATUS(outcome, 1);
        const Sweep ended = stored(scratch);
        QCOMPARE(ended.trials[0].state, TrialState::Failed);
        QCOMPARE(ended.trials[2].state, TrialState::Diverged);
        QCOMPARE(ended.trials[3].state, TrialState::Finished);
        QCOMPARE(outcome.json()["best"].toInt(), 3);
    }

    void stopsTrialsThatFallBehind()
    {
        const Scratch scratch;
        writeTiny(scratch);
        VERIFY_STATUS(sweep(scratch, {"--vary", "training.learning_rate=1e-9,0.05,0.04,0.03,1e-8", "--stop-poor",
                                      "--set", "training.epochs=8"}),
                      0);
        const Sweep ended = stored(scratch);
        QCOMPARE(ended.trials[0].state, TrialState::Finished); // It had none to be compared with.
        QCOMPARE(ended.trials[4].state, TrialState::StoppedEarly);
        const RunFolder poor(scratch / "out" / ended.trials[4].run);
        QCOMPARE(poor.record().steps, 2 * poor.record().stepsPerEpoch);
        VERIFY_CONTAINS(poor.messages().back().text, "Stopped early");
    }

    void goesOnAfterASignal()
    {
        const Scratch scratch;
        writeTiny(scratch);
        const QStringList arguments{"sweep", "tiny.json", "--out", "out", "--vary", "training.epochs=1,1000000"};
        const std::filesystem::path run = scratch / "out/tiny-2";
        std::int64_t steps = 0;
        for (const int signal : {SIGINT, SIGKILL, SIGINT}) {
            Program program(scratch, arguments);
            QTRY_VERIFY_WITH_TIMEOUT(isRunFolder(run) && RunFolder(run).record().steps > steps, 30'000);
            VERIFY_CONTAINS(runCli(scratch, arguments).errors, "being written");
            program.sendSignal(signal);
            VERIFY_STATUS(program.wait(), signal == SIGINT ? 128 + SIGINT : -1);
            steps = RunFolder(run).record().steps;
        }
        QCOMPARE(stored(scratch).trials[0].run, "tiny-1");
        QCOMPARE(stored(scratch).trials[1].state, TrialState::Waiting);
        QVERIFY(!isRunFolder(scratch / "out/tiny-3"));
    }
};

STRATA_TEST(SweepTest)
#include "SweepTest.moc"
