#include "evaluation/Inference.h"
#include "experiment/Doubts.h"
#include "runs/Bench.h"

using namespace strata;

class BaselineTest : public QObject {
    Q_OBJECT

    static Baseline baselineOn(const std::string& table, const std::vector<std::string>& overrides)
    {
        test::Bench bench;
        bench.scratch.write("points.csv", table);
        std::vector<std::string> all{"data.validation=points.csv", "training.epochs=1"};
        all.insert(all.end(), overrides.begin(), overrides.end());
        const RunFolder run = bench.run("run", all);
        const TrainedModel model = loadTrainedModel(run, "best", WeightKind::Raw);
        const Baseline scored = Inference(model).evaluate(Split::Validation, [](const std::string&) {}).baseline;
        return scored == run.record().baseline ? scored : Baseline{"The run's record has another."};
    }

private slots:
    void isTheCommonestClass()
    {
        const Baseline baseline = baselineOn("u,v,label\n1,2,ant\n2,1,bee\n3,5,bee\n4,0,bee\n", {});
        QCOMPARE(baseline.rule, R"(always answering "bee")");
        QCOMPARE(baseline.metrics.at("accuracy"), 0.75);
        QCOMPARE(baseline.metrics.at("auc"), 0.5);
        VERIFY_NEAR(baseline.metrics.at("loss"), -(0.25 * std::log(0.25) + 0.75 * std::log(0.75)), 1e-5);
    }

    void isTheMean()
    {
        const Baseline baseline = baselineOn("u,v,target\n1,2,100\n2,1,200\n3,5,300\n4,0,1000\n",
                                             {"training.loss=mse", "model.layers.scores.units=1"});
        QCOMPARE(baseline.rule, "always answering the mean");
        VERIFY_NEAR(baseline.metrics.at("mae"), 300, 1e-2);
        QCOMPARE(baseline.metrics.at("r2"), 0.0);
    }

    void isTheLastValue()
    {
        std::string table = "t,value\n";
        for (int step = 0; step < 30; ++step)
            table += fmt::format("{},{}\n", step, 10 * step);
        const Baseline baseline = baselineOn(
            table, {"training.loss=mse", "data.train.time_column=t",
                    R"(model={"input": [4, 1], "layers": [{"type": "flatten"}, {"type": "dense", "units": 3}]})"});
        QCOMPARE(baseline.rule, "repeating the last value");
        VERIFY_NEAR(baseline.metrics.at("mae"), 20, 1e-2);
    }

    void aRunThatDoesNotBeatItSaysSo()
    {
        test::Bench bench;
        const RunFolder good = bench.run("good");
        QCOMPARE(good.record().shortfall(), "");
        QVERIFY(bench.listener.messages.find("baseline") == std::string::npos);

        const RunFolder bad = bench.run("bad", {"training.learning_rate=0", "model.layers.scores.init=zeros"});
        QCOMPARE(bad.record().shortfall(), "accuracy");
        VERIFY_CONTAINS(bad.messages().back().text,
                        R"(The accuracy is 50.00%, where always answering "left" gives 50.00%.)");
    }

    void whatCannotWorkIsToldBeforeTheFirstStep()
    {
        test::Bench bench;
        const RunFolder run = bench.run("run", {"training.learning_rate.warmup=200"});
        QCOMPARE(run.messages().front().step, 0);
        VERIFY_CONTAINS(run.messages().front().text, "warm-up takes 200 steps, but the run has 20");

        const Experiment experiment = run.experiment();
        const auto doubts = [&](std::int64_t steps) {
            return trainingDoubts(experiment.training, analyse(experiment.model), {5, steps}).size();
        };
        QCOMPARE((std::vector{doubts(0), doubts(20), doubts(199), doubts(200)}),
                 (std::vector<std::size_t>{0, 2, 1, 0}));
    }
};

STRATA_TEST(BaselineTest)
#include "BaselineTest.moc"
