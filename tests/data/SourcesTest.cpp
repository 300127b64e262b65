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
using Ints = std::vector<int>;

class SourcesTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    const Task m_pixel{{1, 1, 1}, {2}};
    const Task m_lines{{1, 64, 1}, {64, 30}, &taskWithLoss("ctc")};

    Dataset open(const std::string& train, const Task& task, const std::string& more = {})
    {
        return openData(m_scratch, fmt::format(R"("train": {}, "validation": 0, "scale": "none"{})", train, more),
                        task);
    }
    Dataset openText(std::string_view text, const Task& task, const std::string& options = {})
    {
        m_scratch.write("list.csv", text);
        return open(fmt::format(R"({{"path": "list.csv"{}}})", options), task);
    }
    std::string textsOf(std::string_view text)
    {
        const Dataset dataset = openText(text, m_lines);
        std::vector<std::string> texts;
        for (const Ints& characters : everything(dataset).texts)
            texts.push_back(spell(dataset.resolved(), characters));
        return joined(texts);
    }

private slots:
    void initTestCase()
    {
        m_scratch.write("in/a.png", flatImage(1, 1, 10));
        m_scratch.write("in/é b.png", flatImage(1, 1, 20));
    }

    void theSectionReadsBackAsWritten()
    {
        const Data data = experimentIn(m_scratch, R"(
            "train": {"path": ["a", "b"], "shape": [2, 3], "index": "i.csv"}, "validation": 0.2, "test": "t",
            "scale": {"window": [-1, 1]}, "augment": [{"type": "flip"}], "folds": {"count": 3}, "group": "g",
            "watch": [{"name": "p", "where": "label == 1"}], "classes": [1, "b"], "alphabet": "ab")",
                                       m_pixel)
                              .data;
        for (const Defaults defaults : {Defaults::LeftOut, Defaults::SpelledOut}) {
            for (const Data& written : {data, Data{}, Data{.train = {{"a"}}}})
                QVERIFY(readData(JsonNode(writeData(written, defaults), "")) == written);
        }
        std::vector<std::string> paths;
        Data visited = data;
        forEachPath(visited, [&](std::string& path) { paths.push_back(path); });
        QCOMPARE(joined(paths), "a|b|i.csv|t");
    }

    void aManifestSavedInAnyWayGivesTheSameSamples_data()
    {
        QTest::addColumn<std::string>("text");
        const std::string clean = "path,label\nin/a.png,dog\nin/é b.png,café\n";
        QTest::newRow("clean") << clean;
        QTest::newRow("byte-order mark") << "\xEF\xBB\xBF" + clean;
        for (const char* encoding : {"UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32", "Windows-1252"})
            QTest::newRow(encoding) << recoded(clean, encoding);
        QTest::newRow("gzip") << gzipped(clean);
        QTest::newRow("no header") << "in/a.png,dog\nin/é b.png,café"s;
        QTest::newRow("semicolons") << "sep=;\r\nPath;Label;;\r\nin\\a.png;dog;;\r\n;;;\r\nin\\é b.png;café;;\r\n"s;
        QTest::newRow("tabs") << "label\tfile\rdog\tin/a.png\rcafé\tin/é b.png\r"s;
        QTest::newRow("spaces") << "in/a.png   dog\nin/é b.png café\n"s;
        QTest::newRow("label first") << "dog in/a.png\ncafé \"in/é b.png\"\n"s;
        QTest::newRow("padded") << "path, label\nin/a.png , \"dog\"\n\n in/é b.png, café \n"s;
        QTest::newRow("titles") << "Pets of 2024,\nMade by,me\n\n" + clean;
        QTest::newRow("row numbers") << ",file,kind\n0,in/a.png,dog\n1,in/é b.png,café\n"s;
        QTest::newRow("decomposed") << "path,label\nin/a.png,dog\nin/e\u0301 b.png,cafe\u0301\n"s;
        QTest::newRow("joined files") << "path,label\nin/a.png,dog\npath,label\nin/é b.png,café\n"s;
    }

    void aManifestSavedInAnyWayGivesTheSameSamples()
    {
        QFETCH(std::string, text);
        const Dataset dataset = openText(text, m_pixel);
        QCOMPARE(joined(dataset.resolved().classes), "café|dog");
        QCOMPARE(everything(dataset).inputs, (Floats{10, 20}));
        QCOMPARE(everything(dataset).classes, (Ints{1, 0}));
    }

    void textsAreNotTrimmed()
    {
        QCOMPARE(textsOf("path,text\nin/a.png, a b \nin/a.png,\"\"\"c\"\", d\"\n"), " a b |\"c\", d");
        QCOMPARE(textsOf("in/a.png a, b\nin/é b.png  c d\n"), "a, b| c d");
        QCOMPARE(textsOf("in/a.png\t\"a\" b, c\nin/a.png\td\"\n"), "\"a\" b, c|d\"");
        QCOMPARE(textsOf("in/a.png,\"a \\\"b\\\", c\""), "a \"b\", c");
    }

    void badRowsAreNamedAndLeftOut()
    {
        const Dataset dataset =
            openText("path,label\nin/a.png,x\ngone.png,z\nin/a.png,\nin/a.png,x,y\nin/a.png,y\n", m_pixel);
        QCOMPARE(everything(dataset).classes, (Ints{0, 1}));
        for (const char* place : {"line 3: \"gone.png\"", "line 4", "line 5"})
            VERIFY_CONTAINS(joined(dataset.warnings()), place);
        VERIFY_CONTAINS(inputErrorOf([&] { openText("gone.png,a\n", m_pixel); }), "gone.png");
        VERIFY_CONTAINS(inputErrorOf([&] { openText("path\nin/é b.png\n", m_pixel); }), "no column of labels");
        VERIFY_CONTAINS(
            inputErrorOf([&] { openText("path,kind\nin/a.png,a\n", m_pixel, R"(, "label_column": "kinds")"); }),
            "Did you mean \"kind\"?");
    }

    void aTableHasFeaturesAndATarget()
    {
        const Task task{{2}, {1}, &taskWithLoss("mse")};
        const Dataset dataset = openText("Flats;;;\nid;area;rooms;price\n1;1.250,5;2;0,5\n2;n/a;1;1\n3;80;3;7\n", task);
        QCOMPARE(everything(dataset).inputs, (Floats{1250.5, 2, 665.25, 1, 80, 3}));
        QCOMPARE(everything(dataset).targets, (Floats{0.5, 1, 7}));
        QCOMPARE(joined(dataset.resolved().train.options.texts("feature_columns")), "area|rooms");
        QCOMPARE(everything(openText("1,2,cat\n3,4,ant\n", {{2}, {2}})).classes, (Ints{1, 0}));

        QCOMPARE(everything(openText("a,b,y\nm,kg,$\n1,2,3\n", task, R"(, "label_column": "a")")).targets, Floats{1});
        VERIFY_CONTAINS(inputErrorOf([&] { openText("a,b,c,y\n1,2,3,4\n", task); }), "3 feature columns");

        const std::string unclear = "a;b;y\n1,250;2;3\n";
        VERIFY_CONTAINS(inputErrorOf([&] { openText(unclear, task); }), "line 2: \"1,250\" may be thousands");
        QCOMPARE(everything(openText(unclear, task, R"(, "decimal": "comma")")).inputs, (Floats{1.25, 2}));
    }

    void laterTablesAreMatchedByColumnName()
    {
        m_scratch.write("first.csv", "a,b,label\n1,2,x\n");
        m_scratch.write("second.csv", "label,b,a\ny,4,3\n");
        QCOMPARE(everything(open(R"(["first.csv", "second.csv"])", {{2}, {2}})).inputs, (Floats{1, 2, 3, 4}));
        QCOMPARE(everything(open(R"("first.csv")", {{2}, {2}}, R"(, "test": "second.csv")"), Split::Test).inputs,
                 (Floats{3, 4}));
    }

    void classLabelsBecomeTargets()
    {
        const auto targets = [&](const char* first, const char* second, int outputs, const TaskType* loss) {
            return everything(
                       openText(fmt::format("in/a.png,{}\nin/a.png,{}\n", first, second), {{1, 1, 1}, {outputs}, loss}))
                .targets;
        };
        QCOMPARE(targets("yes", "no", 1, &taskWithLoss("binary_cross_entropy")), (Floats{1, 0}));
        QCOMPARE(targets("1", "1.0", 1, &taskWithLoss("binary_cross_entropy")), (Floats{1, 1}));
        QCOMPARE(targets("2", "1", 1, &taskWithLoss("binary_cross_entropy")), (Floats{1, 0}));
        QCOMPARE(targets("0.25", "1", 1, &taskWithLoss("binary_cross_entropy")), (Floats{0.25, 1}));
        QCOMPARE(targets("35", "20", 1, &taskWithLoss("mse")), (Floats{35, 20}));
        QCOMPARE(targets("b", "a", 3, &taskWithLoss("mse")), (Floats{0, 1, 0, 1, 0, 0}));
        QCOMPARE(targets("1,2", "3,4", 2, &taskWithLoss("mse")), (Floats{1, 2, 3, 4}));
    }

    void foldersGoByClassThenByName()
    {
        for (int grey = 0;
             const char* file : {"train/2/a.png", "train/2/b/c", "train/10/a.PNG", "val/2/a.png", "test/10/a.png"})
            m_scratch.write("folders/"s + file, flatImage(1, 1, ++grey));
        for (const char* file : {"2/.DS_Store", "2/._a.png", "2/Thumbs.db", ".ipynb_checkpoints/a.png", "2/moving.gif"})
            m_scratch.write("folders/train/"s + file, "GIF89a");
        std::filesystem::create_directory_symlink(".", m_scratch / "folders/train/2/loop");

        const Dataset dataset = openData(m_scratch, R"("train": "folders", "scale": "none")", m_pixel);
        QCOMPARE(joined(dataset.resolved().classes), "2|10");
        QCOMPARE(everything(dataset).inputs, (Floats{1, 2, 3}));
        QCOMPARE(everything(dataset, Split::Validation).inputs, Floats{4});
        QCOMPARE(everything(dataset, Split::Test).classes, Ints{1});
        VERIFY_CONTAINS(dataset.warnings().front(),
                        "left out:\n  " + (m_scratch / "folders/train/2/moving.gif").string());
        QCOMPARE(everything(open(R"("folders")", m_pixel, R"(, "classes": [10, 2])")).inputs, (Floats{3, 1, 2}));
        VERIFY_CONTAINS(inputErrorOf([&] { open(R"("folders")", {{1, 1, 1}, {1}}); }),
                        "2 classes, but the model has 1 output");
    }

    void idxLabelsAreFoundBesideTheImages()
    {
        const std::string images = gzipped(idxBytes({2, 1, 1}, "\x33\xFF"));
        for (const std::string split : {"train", "t10k"}) {
            m_scratch.write("idx/" + split + "-images-idx3-ubyte.gz", images);
            m_scratch.write("idx/" + split + "-labels-idx1-ubyte", idxBytes({2}, "\7\3"));
        }
        const Dataset dataset = openData(m_scratch, R"("train": "idx", "validation": 0)", m_pixel);
        QCOMPARE(everything(dataset).inputs, (Floats{0.2F, 1}));
        QCOMPARE(everything(dataset, Split::Test).classes, (Ints{1, 0}));

        m_scratch.write("idx/train-labels-idx1-ubyte", idxBytes({1}, "\7"));
        VERIFY_CONTAINS(inputErrorOf([&] { open(R"("idx")", m_pixel); }), "holds 1 label");
        m_scratch.write("idx/train-images-idx3-ubyte.gz", images.substr(0, images.size() - 6));
        VERIFY_CONTAINS(inputErrorOf([&] { open(R"("idx")", m_pixel); }), "truncated");
    }

    void npzSuppliesTheSplitsThatAreNotNamed()
    {
        const auto x = [](float value) { return npyBytes("<f4", {2, 1, 1}, bytesOf<float>({value, value})); };
        const std::string y = npyBytes("|u1", {2, 1}, "\0\1"s);
        for (const bool compressed : {false, true}) {
            m_scratch.write("a.npz", zipped({{"train_images.npy", x(1)},
                                             {"train_labels.npy", y},
                                             {"x_val.npy", x(2)},
                                             {"y_val.npy", y},
                                             {"x_test.npy", x(3)},
                                             {"y_test.npy", y}},
                                            compressed));
            const Dataset dataset = openData(m_scratch, R"("train": "a.npz")", m_pixel);
            for (float value = 1; const Split split : allSplits) {
                QCOMPARE(everything(dataset, split).inputs, (Floats{value, value}));
                ++value;
            }
        }
        const Dataset swapped = open(R"("a.npz")", m_pixel, R"(, "test": {"path": "a.npz", "split": "validation"})");
        QVERIFY(swapped.split(Split::Validation).empty());
        QCOMPARE(everything(swapped, Split::Test).inputs, (Floats{2, 2}));
    }

    void cifarIsPlanarAndNamed()
    {
        const std::string planes = std::string(1024, 1) + std::string(1024, 2) + std::string(1024, 3);
        m_scratch.write("cifar/data_batch_1.bin", "\1" + planes + '\0' + planes);
        m_scratch.write("cifar/batches.meta.txt", "airplane\nautomobile\n\n");
        const Dataset ten = open(R"("cifar")", {{32, 32, 3}, {10}});
        QCOMPARE(joined(ten.resolved().classes), "airplane|automobile");
        Floats first = everything(ten).inputs;
        first.resize(4);
        QCOMPARE(first, (Floats{1, 2, 3, 1}));

        m_scratch.write("hundred", "\4\x48" + planes);
        QCOMPARE(joined(open(R"("hundred")", {{32, 32, 3}, {100}}).resolved().classes), "72");
        QCOMPARE(joined(open(R"({"path": "hundred", "coarse": true})", {{32, 32, 3}, {20}}).resolved().classes), "4");
    }

    void recordsTakeFoldsAndFiltersFromTheirIndex()
    {
        Floats values;
        std::string index = "subset,augmented,note\n";
        for (int record = 0; record < 12; ++record) {
            values.insert(values.end(), {static_cast<float>(record % 2), static_cast<float>(record)});
            index += fmt::format("subset{},{},a b\n", record / 4, record % 4 == 3 ? "True" : "False");
        }
        m_scratch.write("records", bytesOf(values));
        m_scratch.write("index.csv", index);
        const Task task{{1}, {2}};
        const Dataset dataset = openData(m_scratch, R"(
            "train": {"path": "records", "shape": 1, "index": "index.csv"},
            "folds": {"count": 3, "index": 2, "column": "subset"},
            "watch": [{"name": "positives", "split": "test", "where": "label == 1 and augmented == 0"}])",
                                         task);
        QCOMPARE(everything(dataset, Split::Test).inputs, (Floats{8, 9, 10, 11}));
        QCOMPARE(everything(dataset, Split::Validation).inputs, (Floats{0, 1, 2, 3}));
        QCOMPARE(Loader(dataset, dataset.watched().at(0), 8).next()->inputs, Floats{9});

        const auto where = [&](const char* filter) {
            return open(
                fmt::format(R"({{"path": "records", "shape": 1, "index": "index.csv", "where": "{}"}})", filter), task);
        };
        QCOMPARE(everything(where("subset>subset1 and label<1 or note='a b' and augmented != false")).inputs,
                 (Floats{3, 7, 8, 10, 11}));
        VERIFY_CONTAINS(inputErrorOf([&] { where("label 1"); }), "needs ==");
        VERIFY_CONTAINS(inputErrorOf([&] { open(R"({"path": "records", "shape": 4})", {{4}, {2}}); }), "16 left over");
        VERIFY_CONTAINS(inputErrorOf([&] { open(R"({"path": "records", "shape": 2, "index": "index.csv"})", task); }),
                        "12 rows");
    }

    void syntheticLinesSuitTheModel()
    {
        for (const Task& task :
             {Task{{32, 304, 1}, {76, 37}, &taskWithLoss("ctc")}, Task{{16, 64, 3}, {4, 3}, &taskWithLoss("ctc")}}) {
            const Dataset dataset = open(R"({"synthetic": "text_lines", "count": 60})", task, R"(, "fit": "pad")");
            QVERIFY(dataset.isSynthetic() && dataset.warnings().empty());
            QCOMPARE(std::ssize(dataset.resolved().alphabet), task.output[1] - 1);
            const Batch batch = everything(dataset);
            QCOMPARE(batch.samples, 60);
            QVERIFY(std::ranges::min(batch.inputs) < 100 && std::ranges::max(batch.inputs) > 200);
        }
    }

    void syntheticBlobsAreBrighterThanNoise()
    {
        const Batch batch = everything(open(R"({"synthetic": "blobs", "count": 20})", {{12, 12, 12, 1}, {2}}));
        for (int at = 0; at < batch.samples; ++at)
            QCOMPARE(std::ranges::max(std::span(batch.inputs).subspan(at * 1728, 1728)) > 100, batch.classes[at] == 1);
    }

    void oneHotRowsAreClasses()
    {
        m_scratch.write("hot.npz", zipped({{"x.npy", npyBytes("<f4", {2, 2, 2}, bytesOf(ramp(8)))},
                                           {"y.npy", npyBytes("|u1", {2, 2}, "\0\1\1\0"s)}},
                                          false));
        const Survey survey = surveySource({{"hot.npz"}}, m_scratch.path());
        QVERIFY(survey.task == (Task{{2, 2, 1}, {2}}));
        QCOMPARE(everything(open(R"("hot.npz")", survey.task)).classes, (Ints{1, 0}));
    }

    void aSurveySuggestsAModelThatOpensTheData_data()
    {
        QTest::addColumn<std::string>("path");
        QTest::addColumn<std::string>("expected");
        QTest::newRow("folders") << "photos"s << "folder 397 128×128×3 2"s;
        QTest::newRow("cifar") << "cifar10"s << "cifar10 12000 32×32×3 10"s;
        QTest::newRow("npz") << "volumes/vesselmnist3d.npz"s << "npz 1908 28×28×28×1 2"s;
        QTest::newRow("nifti") << "volumes/nodules"s << "manifest 60 16×16×16×1 2"s;
        QTest::newRow("lines") << "ocr-lines"s << "manifest 4255 32×960×1 240×169"s;
    }

    void aSurveySuggestsAModelThatOpensTheData()
    {
        QFETCH(std::string, path);
        QFETCH(std::string, expected);
        SKIP_WITHOUT(publicData(path));
        Experiment experiment{.data = {.train = {{publicData(path)}}}};
        const Survey survey = surveySource(experiment.data.train, {});
        QCOMPARE(fmt::format("{} {} {} {}", survey.format, survey.samples, formatShape(survey.task.input),
                             formatShape(survey.task.output)),
                 expected);
        experiment.data.settings.set("fit", survey.fit);
        const Dataset dataset(experiment, survey.task);
        QCOMPARE(dataset.preview(dataset.split(Split::Train), 0).plain.shape, survey.task.input);
    }
};

STRATA_TEST(SourcesTest)
#include "SourcesTest.moc"
