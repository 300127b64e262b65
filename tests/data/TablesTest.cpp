#include "Fixtures.h"
#include "data/Inputs.h"
#include "data/Survey.h"
#include "experiment/DataJson.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

using namespace strata;
using namespace strata::test;
using namespace std::string_literals;

using Floats = std::vector<float>;

class TablesTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    Dataset open(std::string_view text, const Task& task, const std::string& options = {},
                 const std::string& more = R"("validation": 0, "scale": "none")")
    {
        m_scratch.write("table.csv", text);
        return openData(m_scratch, fmt::format(R"("train": {{"path": "table.csv"{}}}, {})", options, more), task);
    }
    static std::string columnsOf(const Dataset& dataset)
    {
        return joined(dataset.resolved().train.options.texts("feature_columns"));
    }

    struct Fed {
        Floats inputs;
        std::vector<std::string> ids;
        std::vector<std::string> faults;
        std::vector<std::string> warnings;
    };
    /// What predict feeds a model that was trained on `dataset`, after its data has been stored and read back.
    Fed fed(const Dataset& dataset, int width, std::string_view text)
    {
        Fed result;
        const Data stored = readData(JsonNode(writeData(dataset.resolved(), Defaults::SpelledOut), ""));
        readInputs({m_scratch.write("new.csv", text)}, stored, {width}, 100,
                   {.onBatch = [&](const auto&, const Batch& batch) { result.inputs = batch.inputs; },
                    .onUnreadable = [&](const std::string& message) { result.faults.push_back(message); },
                    .onIds =
                        [&](const std::vector<std::vector<RowId>>& rows) {
                            for (const std::vector<RowId>& ids : rows) {
                                for (const RowId& id : ids)
                                    result.ids.push_back(id.column + "=" + id.text);
                            }
                        },
                    .onWarning = [&](const std::string& message) { result.warnings.push_back(message); }});
        return result;
    }

private slots:
    void aTableFromAnyProgramGivesTheSameSamples_data()
    {
        QTest::addColumn<std::string>("text");
        QTest::newRow("clean") << "a,b,label\n1.5,1,x\n-3,0,y\n"s;
        QTest::newRow("write.table") << "\"a\" \"b\" \"kind\"\n\"1\" 1.5 TRUE \"x\"\n\"2\" -3 FALSE \"y\"\n"s;
        QTest::newRow("row names") << "a\tb\tkind\nMazda RX4\t1.5\t1\tx\nValiant\t-3\t0\ty\n"s;
        QTest::newRow("write.csv2") << "\"\";\"a\";\"b\";\"label\"\n\"1\";1,5;1;\"x\"\n\"2\";-3;0;\"y\"\n"s;
        QTest::newRow("pandas") << ",Unnamed: 0,a,b,label\n0,0,1.5,True,x\n1,1,-3.0,False,y\n"s;
        QTest::newRow("unnamed columns") << "0,1,label\n1.5,1,x\n-3,0,y\n"s;
        QTest::newRow("savetxt") << "# a b label\n1.5e+00 1.0e+00 0.0e+00\n-3.0e+00 0.0e+00 1.0e+00\n"s;
        QTest::newRow("accounts") << "a,b,label\n$1.50,1,x\n($3.0),0,y\n"s;
        QTest::newRow("other digits") << "a,b,label\n１．５,1,x\n3-,0,y\n"s;
        QTest::newRow("last heading missing") << "a,b\n1.5,1,x\n-3,0,y\n"s;
        QTest::newRow("ids") << "PassengerId,No.,a,PatientID,scan_id,b,label\n7,1,1.5,4,2,1,x\n9,2,-3,4,3,0,y\n"s;
        QTest::newRow("dates") << "a,seen,b,label\n1.5,2024-03-01,1,x\n-3,2024-03-01,0,y\n"s;
        QTest::newRow("missing labels") << "a,b,label\n1.5,1,x\n5,5,NA\n5,5,<NA>\n5,5,#DIV/0!\n-3,0,y\n"s;
        QTest::newRow("units") << "a,b,label\nkg,m,-\n1.5,1,x\n-3,0,y\n"s;
    }

    void aTableFromAnyProgramGivesTheSameSamples()
    {
        QFETCH(std::string, text);
        const Batch batch = everything(open(text, {{2}, {2}}));
        QCOMPARE(batch.inputs, (Floats{1.5, 1, -3, 0}));
        QCOMPARE(batch.classes, (std::vector{0, 1}));
    }

    void headingsMayBeNumbersAndDataMayBeWords()
    {
        const std::string spectra = "0.1,0.5,0.2,a\n0.3,0.1,0.7,b\n0.9,0.2,0.4,a\n0.2,0.8,0.1,b\n";
        const Dataset named = open("400,410,420,variety\n" + spectra, {{3}, {2}});
        QCOMPARE(columnsOf(named), "400|410|420");
        QCOMPARE(fed(named, 3, "420,400,410\n3,1,2\n").inputs, (Floats{1, 2, 3}));
        QCOMPARE(fed(named, 3, "400,410,421\n").inputs, (Floats{400, 410, 421}));
        QCOMPARE(open("0.4,0.6,0.3,rare\n" + spectra, {{3}, {3}}).split(Split::Train).size(), 5);
        QCOMPARE(open("NA,0.6,,a\n" + spectra, {{3}, {2}}).split(Split::Train).size(), 5);
        QCOMPARE(everything(open("red,p\nblue,e\nred,e\nblue,p\n", {{3}, {2}})).classes, (std::vector{1, 0, 0, 1}));
    }

    void everySpellingOfAGapIsFilledAndFlagged()
    {
        for (const char* gap :
             {"", "NA", "NaN", "nan", "N/A", "<NA>", "NULL", "None", "#N/A", "#VALUE!", "?", "-", "inf"}) {
            const Dataset dataset =
                open(fmt::format("a,y\n1,1\n{0},2\n3,3\n8,4\n9,{0}\n", gap), {{2}, {1}, &taskWithLoss("mse")});
            QCOMPARE(everything(dataset).inputs, (Floats{1, 0, 3, 1, 3, 0, 8, 0}));
        }
        QCOMPARE(joined(open("a,label\n1,None\n2,rust\n", {{1}, {2}}).resolved().classes), "None|rust");
        QCOMPARE(joined(open("a,label\n1,no rust\n2,no\u00A0rust\n", {{1}, {2}}).resolved().classes), "no rust");
        QCOMPARE(joined(open("a,label\n1,True\n2,FALSE\n3,TRUE\n", {{1}, {2}}).resolved().classes), "FALSE|True");
    }

    void theTrainingSplitDecidesTheEncodingForAllOthers()
    {
        m_scratch.write("test.csv", "kind,colour,size\nx,green,\nx,,100\n");
        const Dataset dataset = open("size,colour,kind\n1,red,x\n,blue,y\n3,red,y\n", {{5}, {2}}, "",
                                     R"("validation": 0, "test": "test.csv", "scale": "none")");
        const std::vector<Feature> encoding{{.column = "size", .fill = 2, .flagsGaps = true},
                                            {.column = "colour", .categories = std::vector{"blue"s, "red"s}}};
        QVERIFY(dataset.resolved().features == encoding);
        QCOMPARE(everything(dataset).inputs, (Floats{1, 0, 0, 1, 0, 2, 1, 1, 0, 0, 3, 0, 0, 1, 0}));
        QCOMPARE(everything(dataset, Split::Test).inputs, (Floats{2, 1, 0, 0, 1, 100, 0, 0, 0, 1}));

        const Fed rows = fed(dataset, 5, "split,colour,Customer ID,size\ntest,blue,007,NA\n?,teal,=A1,4\n");
        QCOMPARE(rows.inputs, (Floats{2, 1, 1, 0, 0, 4, 0, 0, 0, 1}));
        QCOMPARE(joined(rows.ids), "Customer ID=007|Customer ID==A1");
        QCOMPARE(joined(rows.faults), "");
        VERIFY_CONTAINS(joined(rows.warnings), R"(line 3, column "colour": "teal")");
        QCOMPARE(joined(fed(dataset, 5, "size,colour\n1,red\n2,\n").warnings), "");
        VERIFY_CONTAINS(joined(fed(dataset, 5, "id,colour\n1,red\n").faults),
                        R"(no column "size", which the model reads. It has "id", "colour".)");

        m_scratch.write("table.csv", "size,colour,kind\n,amber,x\n50,red,y\n");
        const Experiment later{.data = dataset.resolved(), .folder = m_scratch.path()};
        QCOMPARE(everything(Dataset(later, Task{{5}, {2}})).inputs, (Floats{2, 1, 0, 0, 1, 50, 0, 0, 1, 0}));
    }

    void theInputHasRoomForAllOrForJustTheNumbers()
    {
        const std::string text = "size,colour,sold,label\n1,red,True,x\n,blue,False,y\n3,red,True,y\n";
        QCOMPARE(everything(open(text, {{2}, {2}})).inputs, (Floats{1, 1, 2, 0, 3, 1}));
        QCOMPARE(everything(open(text, {{1}, {2}})).inputs, (Floats{1, 2, 3}));
        VERIFY_CONTAINS(inputErrorOf([&] { open(text, {{4}, {2}}); }), "input is [6]");
        VERIFY_CONTAINS(inputErrorOf([&] { open(text, {{7}, {2}}); }), "input is [6]");
    }

    void theSurveyedWidthSuitsEveryFold()
    {
        std::string text = "note,colour,size,patient_age,fold,label\n";
        for (int row = 0; row < 30; ++row)
            text += fmt::format("seen by Dr {},{},{},{},{},{}\n", row, row == 0 ? "rare" : "red", row == 1 ? "" : "2",
                                row, row % 3, row % 2);
        m_scratch.write("table.csv", text);
        for (int fold = 0; fold < 3; ++fold) {
            const Experiment experiment = experimentIn(
                m_scratch,
                fmt::format(R"("train": "table.csv", "folds": {{"count": 3, "index": {}, "column": "fold"}})", fold),
                {{1}, {2}});
            const Survey survey = surveyTrainingData(experiment.data, m_scratch.path());
            QCOMPARE(survey.task.input, Shape{6});
            const Dataset dataset(experiment, survey.task);
            QCOMPARE(columnsOf(dataset), "colour|size|patient_age");
            QCOMPARE(dataset.resolved().features.front().categories->size(), fold == 1 ? 2U : 1U);
            QCOMPARE(everything(dataset).inputs.size(), 60U);
        }
    }

    void standardizingLeavesIndicatorsAlone()
    {
        const Dataset dataset = open("size,colour,label\n10,red,x\n30,blue,y\n", {{4}, {2}}, "",
                                     R"("validation": 0, "scale": "standardize")");
        QCOMPARE(everything(dataset).inputs, (Floats{-1, 0, 1, 0, 1, 1, 0, 0}));
    }

    void theLabelIsNoCategoryOfTheFeatures()
    {
        const auto labelOf = [&](const char* text, const Task& task) {
            return open(text, task).resolved().train.options.text("label_column");
        };
        QCOMPARE(labelOf("species,length,weight\npike,1,2\nperch,2,3\nbream,3,4\n", {{5}, {1}, &taskWithLoss("mse")}),
                 "weight");
        QCOMPARE(labelOf("age,sex,died\n30,f,0\n41,m,1\n52,f,1\n63,m,0\n", {{4}, {2}}), "died");
        QCOMPARE(labelOf("a,died,subject\n30,0,s1\n41,1,s2\n", {{1}, {2}}), "died");
        QCOMPARE(labelOf("category,target\nu,0\nv,1\n", {{3}, {2}}), "target");
    }

    void newFilesAreReadAsTheTrainingDataWasUnlessTheyPlainlyDiffer()
    {
        const auto cyrillic = [](const char* text) { return recoded(text, "windows-1251"); };
        const Dataset dataset = open(cyrillic("вес;цвет;label\n0,5;белый;x\n2;серый;y\n"), {{4}, {2}},
                                     R"(, "encoding": "windows-1251", "delimiter": "semicolon")");
        QCOMPARE(fed(dataset, 4, cyrillic("вес;цвет\n1,250;серый\n")).inputs, (Floats{1.25, 0, 1, 0}));
        QCOMPARE(fed(dataset, 4, "вес,цвет\n1.250,серый\n").inputs, (Floats{1.25, 0, 1, 0}));
        VERIFY_CONTAINS(joined(fed(dataset, 4, "рост,цвет,id\n1,серый,3\n").faults), "no column \"вес\"");

        const Dataset headless = open("0,1,2,x\n3,4,5,y\n", {{3}, {2}}, R"(, "header": "no")");
        QCOMPARE(fed(headless, 3, "0,1,2\n").inputs, (Floats{0, 1, 2}));
        QCOMPARE(fed(headless, 3, "a,b,c\n7,8,9\n").inputs, (Floats{7, 8, 9}));
    }

    void theFilesOfAFolderAreMatchedByColumnName()
    {
        m_scratch.write("set/train.csv", "a,b,kind\n1,2,0\n");
        m_scratch.write("set/test.csv", "kind,b,a\n1,4,3\n");
        const Dataset dataset = openData(m_scratch, R"("train": "set", "validation": 0, "scale": "none")", {{2}, {2}});
        QCOMPARE(everything(dataset, Split::Test).inputs, (Floats{3, 4}));
    }

    void anOptionThatCannotApplyIsRefused()
    {
        const auto errorOf = [&](const char* options) {
            return inputErrorOf([&] { open("a,b,label\n1,2,x\n", {{2}, {2}}, options); });
        };
        VERIFY_CONTAINS(errorOf(R"(, "x": "a")"), R"("x" does not apply to the format "table")");
        VERIFY_CONTAINS(errorOf(R"(, "count": 5)"), R"("count" does not apply)");
        VERIFY_CONTAINS(errorOf(R"(, "format": "folder")"), R"("format" is "folder")");
        VERIFY_CONTAINS(errorOf(R"(, "split": "test")"), "no splits of its own");
        VERIFY_CONTAINS(errorOf(R"(, "label_column": "label", "target_columns": ["label"])"), "Keep one");
        VERIFY_CONTAINS(errorOf(R"(, "label_column": "a", "feature_columns": ["a", "b"])"), "is the label");
        VERIFY_CONTAINS(inputErrorOf([&] {
                            openData(m_scratch, R"("train": {"synthetic": "blobs", "where": "label == 1"})",
                                     {{4, 4, 1}, {2}});
                        }),
                        R"("where" does not apply)");
        const Dataset large =
            open("a\tlabel\n1,250\tx\n7\ty\n", {{1}, {2}}, R"(, "decimal": "point", "where": "a > 99")");
        QCOMPARE(everything(large).inputs, Floats{1250});
    }

    void aRunOfFormat1ReadsAsItWasTrained()
    {
        const Dataset dataset = open("400,410,variety\n1,2,a\n,2,a\n(3),4,b\n5,6,NA\n", {{2}, {3}}, "",
                                     R"("validation": 0, "scale": "none", "conventions": 1)");
        QCOMPARE(everything(dataset).inputs, (Floats{400, 410, 1, 2, 5, 6}));
        QCOMPARE(joined(dataset.resolved().classes), "NA|a|variety");
        QVERIFY(dataset.resolved().features.empty() && !dataset.resolved().train.options.has("label_column"));
    }

    void aWideTableCanBeCancelledEarly()
    {
        constexpr int width = 20'000;
        std::string text;
        for (int row = 0; row < 3; ++row) {
            for (int column = 0; column < width; ++column)
                text += fmt::format("{}{},", row == 0 ? "gene" : "", row + column);
            text += row == 0 ? "label\n" : "x\n";
        }
        const Task task{{width}, {2}};
        const Dataset dataset = open(text, task);
        QCOMPARE(fed(dataset, width, text).inputs, everything(dataset).inputs);

        struct Cancelled {};
        const Progress cancel = [](std::string_view, std::int64_t done, std::int64_t) {
            if (done > 1 << 16)
                throw Cancelled();
        };
        const Experiment experiment{.data = dataset.resolved(), .folder = m_scratch.path()};
        QVERIFY_THROWS_EXCEPTION(Cancelled, Dataset(experiment, task, cancel));
    }
};

STRATA_TEST(TablesTest)
#include "TablesTest.moc"
