#include "Bench.h"
#include "runs/start/StartingScale.h"

#include <fmt/format.h>

using namespace strata;
using namespace strata::test;

class StartingFeaturesTest : public QObject {
    Q_OBJECT

    /// `row` formats an age, a colour and a label, by their positions.
    static std::string peopleTable(const std::string& header, const std::string& row,
                                   const std::vector<std::string>& colours)
    {
        std::string table = header + '\n';
        for (std::size_t person = 0; person < 60; ++person)
            table += fmt::format(fmt::runtime(row), 20.5 + static_cast<double>(person % 37),
                                 colours[person % colours.size()], person / 7 % 2) +
                     '\n';
        return table;
    }

    static RunFolder trainOnPeople(Bench& bench)
    {
        bench.scratch.write("people.csv", peopleTable("age,colour,label", "{0},{1},{2}", {"red", "green", "blue"}));
        bench.file = bench.scratch.write("people.json", R"({"format": 1,
            "model": {"input": [5], "layers": [{"type": "dense", "units": 2}]},
            "data": {"train": "people.csv"}, "training": {"steps": 1}})");
        return bench.run("first");
    }

private slots:
    void aTableIsEncodedAsForTheStartingRun()
    {
        Bench bench;
        const Data before = trainOnPeople(bench).experiment().data;
        bench.scratch.write("others.csv", peopleTable("colour,age,label", "{1},{0},{2}", {"red", "pink", "white"}));
        const Data after = bench.run("second", {"data.train=others.csv", "training.init=first"}).experiment().data;
        QCOMPARE(after.train.options.texts("feature_columns"), (std::vector<std::string>{"age", "colour"}));
        QVERIFY(after.features == before.features);
    }

    void aRunOfFormat1HandsOnItsColumnOrder()
    {
        const Scratch scratch;
        std::filesystem::copy(sourcePath("tests/runs/format-1/run"), scratch / "old",
                              std::filesystem::copy_options::recursive);
        scratch.write("points.csv", "y,x,label\n108.79,7.02,right\n87.49,-8.83,left\n");
        const Experiment experiment = loadExperiment(scratch / "old/experiment.json");
        Experiment next{.model = experiment.model, .data = {.train = {.paths = {scratch / "points.csv"}}}};
        next.training.settings.set("init", (scratch / "old").string());
        QCOMPARE(withStartingScale(next).data.train.options.texts("feature_columns"),
                 (std::vector<std::string>{"x", "y"}));
    }

    void aTableWithOtherColumnsLearnsItsOwn()
    {
        Bench bench;
        trainOnPeople(bench);
        bench.scratch.write("others.csv", peopleTable("shade,age,label", "{1},{0},{2}", {"red", "pink", "white"}));
        const Data after = bench.run("second", {"data.train=others.csv", "training.init=first"}).experiment().data;
        QCOMPARE(after.features.at(0).column, "shade");
    }
};

STRATA_TEST(StartingFeaturesTest)
#include "StartingFeaturesTest.moc"
