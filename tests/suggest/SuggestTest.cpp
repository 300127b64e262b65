#include "cli/Program.h"
#include "data/Fixtures.h"
#include "evaluation/Inference.h"
#include "exchange/hub/HubModel.h"
#include "experiment/Doubts.h"
#include "hub/Cases.h"
#include "runs/Bench.h"
#include "suggest/Budget.h"
#include "suggest/Suggestion.h"

#include <numbers>

using namespace strata;

class SuggestTest : public QObject {
    Q_OBJECT

    test::Scratch m_scratch;

    SuggestionRequest requestFor(const std::filesystem::path& path) const
    {
        return {.experiment = {.data = {.train = {.paths = {path}}}, .folder = m_scratch.path()},
                .minutes = 0.05,
                .threads = 1};
    }

    /// Noise, of which one class is brighter.
    std::filesystem::path writePictures() const
    {
        Random random(1, Purpose::Synthesis);
        for (int picture = 0; picture < 40; ++picture) {
            std::vector<std::uint8_t> pixels(20 * 20 * 3);
            std::ranges::generate(pixels, [&] { return random.between(0, 100) + 150 * (picture % 2); });
            m_scratch.write(fmt::format("pictures/{}/{}.png", picture % 2 == 0 ? "dark" : "light", picture),
                            test::imageBytes(20, 20, pixels));
        }
        return m_scratch / "pictures";
    }

    /// The length that was suggested goes by the clock, so a test sets its own.
    static Evaluation trained(Experiment experiment, int steps)
    {
        experiment.training.settings.set("epochs", {}).set("steps", steps).set("precision", {});
        experiment.training.learningRate.set("warmup", steps / 20);
        test::Bench bench;
        const RunFolder run = bench.run({.experiment = experiment, .folder = bench.scratch / "run", .threads = 1});
        const TrainedModel model = loadTrainedModel(run, "best", WeightKind::Raw);
        return Inference(model, "cpu", 1).evaluate(Split::Validation, [](const std::string&) {});
    }

    static Length lengthFor(double seconds, const Pace& pace)
    {
        const Candidate candidate{
            .experiment = {.model = {.input = {1}}}, .neededEpochs = 10, .enoughEpochs = 20, .enoughViews = 8};
        return lengthWithin(seconds, candidate, {.trained = 1000}, pace);
    }

private slots:
    void initTestCase()
    {
        qputenv("HF_HUB_OFFLINE", "1");
        qputenv("HF_HUB_CACHE", (m_scratch / "hub").c_str());
    }

    void aPriceTableIsLearntToItsNoise()
    {
        std::string table = "id,area,district,price\n";
        Random random(1, Purpose::Synthesis);
        for (int row = 0; row < 400; ++row) {
            const double area = random.uniform(40, 200);
            table +=
                fmt::format("{},{},{},{:.0f}\n", row, row % 100 == 7 ? "" : fmt::format("{:.1f}", area),
                            row % 2 == 0 ? "centre" : "edge",
                            (row % 100 == 7 ? 120 : area) * (row % 2 == 0 ? 5000 : 2000) + 10'000 * random.normal());
        }
        const Suggestion suggestion = suggest(requestFor(m_scratch.write("houses.csv", table)));
        VERIFY_CONTAINS(suggestion.reasons.front(), R"(The model is to predict "price".)");
        QVERIFY(trained(suggestion.experiment, 600).score.metrics.at("mae") < 16'000);
    }

    void aSeasonalSeriesHalvesTheErrorOfTheLastValue()
    {
        std::string table = "step,load\n";
        Random random(1, Purpose::Synthesis);
        for (int step = 0; step < 500; ++step)
            table += fmt::format("{},{:.2f}\n", step,
                                 0.02 * step + 10 * std::sin(step * std::numbers::pi / 6) + random.normal());
        const Suggestion suggestion = suggest(requestFor(m_scratch.write("load.csv", table)));
        QCOMPARE(analyse(suggestion.experiment.model).output, Shape{12});
        const Evaluation evaluation = trained(suggestion.experiment, 200);
        QVERIFY(2 * evaluation.score.metrics.at("mae") < evaluation.baseline.metrics.at("mae"));
    }

    void withoutTheHubItSaysSoAndStartsFromScratch()
    {
        const Suggestion suggestion = suggest(requestFor(writePictures()));
        QVERIFY(!suggestion.pretrained);
        VERIFY_CONTAINS(suggestion.reasons[1], "HF_HUB_OFFLINE is set");
        QCOMPARE(trained(suggestion.experiment, 12).score.metrics.at("accuracy"), 1.0);
    }

    void aPretrainedModelGetsANewHeadAndItsWeights()
    {
        PretrainedModel model{.source = test::HubCase("resnet18").saveIn(m_scratch)};
        const ImportedModel imported = HubModel(model.source).read({32, 32, 3});
        model.experiment = imported.experiment;
        model.experiment.model.layers.pop_back();
        SuggestionRequest request = requestFor(writePictures());
        request.start = SuggestionRequest::Start::Pretrained;
        request.pretrained = &model;
        const Suggestion suggestion = suggest(request);
        QVERIFY(fineTuningOf(suggestion.experiment.model));
        QVERIFY(suggestion.experiment.data.scale == imported.experiment.data.scale);

        const Experiment experiment = withWeightsOf(model, suggestion.experiment, m_scratch / "tuned.json");
        QCOMPARE(experiment.training.settings.text("init"), "tuned.safetensors");
        QCOMPARE(loadStartingWeights(m_scratch / "tuned.safetensors").size(), imported.weights.size() - 2);
        QVERIFY(trained(experiment, 100).score.metrics.at("accuracy") > 0.7); // How much learns goes by the clock.
    }

    void anOwnModelKeepsItsLayers()
    {
        SuggestionRequest request = requestFor(writePictures());
        request.start = SuggestionRequest::Start::OwnModel;
        const Experiment own = loadExperiment(test::sourcePath("resources/templates/lenet-5.json"),
                                              {"training.learning_rate.warmup=100000", "training.seed=7"});
        request.experiment.model = own.model;
        request.experiment.training = own.training;
        const Experiment experiment = suggest(request).experiment;
        QVERIFY(std::equal(own.model.layers.begin(), own.model.layers.end() - 1, experiment.model.layers.begin()));
        QCOMPARE(experiment.model.input.back(), 3);
        QCOMPARE(analyse(experiment.model).output, Shape{2});
        QCOMPARE(experiment.training.seed(), 7U);
        QVERIFY(experiment.training.learningRate.integer("warmup") <= runLength(experiment.training, 32).steps / 20);
    }

    void everyCandidateIsSound_data()
    {
        QTest::addColumn<Shape>("input");
        QTest::addColumn<QString>("loss");
        for (const Shape& input :
             {Shape{7}, {3, 1}, {5000, 2}, {5, 5, 1}, {37, 401, 3}, {3, 90, 91, 1}, {64, 64, 64, 2}}) {
            for (const char* loss : {"cross_entropy", "mse", "binary_cross_entropy"})
                QTest::addRow("%s %s", formatShape(input).c_str(), loss) << input << QString(loss);
            if (input.size() > 2)
                QTest::addRow("%s masks", formatShape(input).c_str()) << input << QString("dice_cross_entropy");
        }
        QTest::addRow("lines") << Shape{32, 320, 1} << QString("ctc");
        QTest::addRow("speech") << Shape{200, 13} << QString("ctc");
    }

    void everyCandidateIsSound()
    {
        QFETCH(Shape, input);
        QFETCH(QString, loss);
        const TaskType& task = taskWithLoss(loss.toStdString());
        DataFacts facts{
            .survey = {.shape = input, .labels = task.traits.labels}, .task = {input, {3}, &task}, .trained = 9000};
        facts.experiment.training.settings.set("loss", task.traits.loss);
        Candidates candidates = candidatesFor(facts);
        if (input.size() == 3 && !task.takes(LabelKind::Masks) && !task.takes(LabelKind::Texts) && loss == "mse") {
            for (const PretrainedModel& model : pretrainedModels())
                std::ranges::copy(candidatesOnPretrained(facts, model), std::back_inserter(candidates));
        }
        if (input.size() == 3 && task.takes(LabelKind::Masks)) {
            for (const PretrainedModel* encoder : encodersForMasks())
                std::ranges::copy(candidatesForMasks(facts, *encoder), std::back_inserter(candidates));
        }
        for (const Candidate& candidate : candidates) {
            const Experiment experiment = withLength(candidate, facts, {.epochs = 3});
            const Plan plan = analyse(parseExperiment(formatExperiment(experiment), "x.json").model);
            QCOMPARE(test::inputErrorOf([&] { requireSound(experiment.training, plan); }), "no error");
            QCOMPARE(plan.output.back(), 3);
            QVERIFY(trainingDoubts(experiment.training, plan, runLength(experiment.training, facts.trained)).empty());
        }
    }

    void aLargeCtGetsAWindowAndACoarserSpacing()
    {
        const Shape scan{60, 512, 512, 1};
        const TaskType& task = taskWithLoss("dice_cross_entropy");
        const DataFacts facts{.survey = {.shape = scan, .areScans = true, .lowest = -1024, .labels = LabelKind::Masks},
                              .task = {scan, {3}, &task},
                              .trained = 20,
                              .spacing = {5, 0.75, 0.75},
                              .foreground = {{-20, 200}}};
        const Experiment planned = candidatesForMasks(facts)[2].experiment;
        QCOMPARE(planned.data.settings.numbers("spacing"), std::vector({5.0, 2.0, 2.0}));
        QCOMPARE(planned.model.input, Shape({32, 64, 64, 1}));
        QCOMPARE(planned.data.scale.numbers("window"), std::vector({-120.0, 300.0}));
    }

    void aDataSetSaysWhatIsUnlabelled()
    {
        for (std::uint8_t number = 0; number < 10; ++number) {
            m_scratch.write(fmt::format("streets/images/{}.png", number), test::flatImage(2, 2, number));
            m_scratch.write(fmt::format("streets/masks/{}.png", number), test::imageBytes(2, 2, {0, 1, 2, 2}));
        }
        m_scratch.write("streets/classes.csv", "value,name,ignore\n0,sky,0\n1,road,0\n2,unlabelled,1\n");
        const DataFacts facts = factsOf(requestFor(m_scratch / "streets").experiment, {});
        QCOMPARE(facts.experiment.data.ignoredValue(), 2);
        QCOMPARE(facts.task.output.back(), 2);
    }

    void theLengthFillsTheBudgetOrIsEnough()
    {
        const Pace scratch{.training = 0.01};
        QCOMPARE(lengthFor(1000, scratch).epochs, 20.0);
        QCOMPARE(lengthFor(100, scratch).epochs, 9.0);
        VERIFY_NEAR(lengthFor(5, scratch).seconds, 5, 0.01);
        const Length cached = lengthFor(100, {.front = 0.03, .training = 1e-5});
        QCOMPARE((std::vector<double>{cached.epochs, 1.0 * cached.views}), (std::vector{20.0, 3.0}));
    }

    void numberedPicturesDoNotMakeATableAManifest()
    {
        const auto inputFor = [&](int rows) {
            std::string table = "id,rooms,price\n";
            for (int row = 1; row <= rows; ++row)
                table += fmt::format("{},{},{}\n", row, 1 + row % 4, 1000.5 + 31 * row);
            SuggestionRequest request = requestFor(m_scratch.write("numbered/houses.csv", table));
            request.start = SuggestionRequest::Start::Scratch;
            return suggest(request).experiment.model.input.size();
        };
        for (int number = 1; number <= 30; ++number)
            m_scratch.write(fmt::format("numbered/{}.png", number), test::flatImage(16, 16, number));
        QCOMPARE(inputFor(200), 1U);
        QCOMPARE(inputFor(31), 3U);
    }

    void aLabelColumnOfQuantitiesBecomesTheTarget()
    {
        std::string table = "cost,area\n";
        for (int row = 0; row < 100; ++row)
            table += fmt::format("{},{}\n", 1000.5 + 31 * row, row);
        m_scratch.write("costs.csv", table);
        VERIFY_STATUS(test::runCli(m_scratch, {"suggest", "costs.csv", "--to", "costs.json", "--minutes", "0.02",
                                               "--set", "data.train.label_column=cost"}),
                      0);
        VERIFY_STATUS(test::runCli(m_scratch, {"check", "costs.json"}), 0);
        QVERIFY(loadExperiment(m_scratch / "costs.json").data.train.options.texts("target_columns") ==
                std::vector<std::string>{"cost"});
    }

    void theCommandWritesOnlyWhatItMay()
    {
        const std::string table = "x,kind\n1,a\n2,a\n3,a\n4,a\n7,b\n8,b\n9,b\n10,b\n";
        m_scratch.write("in/t.csv", table);
        m_scratch.write("out/other", "");
        const QStringList command{"suggest", "in/t.csv", "--to", "out/t.json", "--minutes", "0.02"};
        VERIFY_STATUS(test::runCli(m_scratch, command), 0);
        VERIFY_STATUS(test::runCli(m_scratch, {"check", "out/t.json"}), 0);
        VERIFY_STATUS(test::runCli(m_scratch, command), 2);
        VERIFY_STATUS(test::runCli(m_scratch, command + QStringList{"--force", "--set", "training.epochs=3"}), 0);
        QCOMPARE(loadExperiment(m_scratch / "out/t.json").training.settings.integer("epochs"), 3);
        VERIFY_STATUS(test::runCli(m_scratch, {"suggest", "in/t.csv", "--to", "in/t.csv", "--force"}), 2);
        VERIFY_STATUS(test::runCli(m_scratch, {"suggest", "in/t.csv", "--to", "u.json", "--minutes", "0"}), 2);
        QCOMPARE(readFile(m_scratch / "in/t.csv"), table);
    }
};

STRATA_TEST(SuggestTest)
#include "SuggestTest.moc"
