#include "Fixtures.h"
#include "data/Inputs.h"
#include "data/Survey.h"

#include <fmt/core.h>

using namespace strata;
using namespace strata::test;
using namespace std::string_literals;

using Floats = std::vector<float>;

class ManifestsTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    const Task m_pixel{{1, 1, 1}, {2}};

    Dataset open(std::string_view text, const Task& task, const std::string& options = {})
    {
        m_scratch.write("list.csv", text);
        return openData(m_scratch,
                        fmt::format(R"("train": {{"path": "list.csv"{}}}, "validation": 0, "scale": "none")", options),
                        task);
    }
    std::string textsOf(std::string_view text)
    {
        const Dataset dataset = open(text, {{1, 64, 1}, {64, 30}, &taskWithLoss("ctc")});
        std::vector<std::string> texts;
        for (const std::vector<int>& characters : everything(dataset).texts)
            texts.push_back(spell(dataset.resolved(), characters));
        return joined(texts);
    }
    static Floats fed(const Data& data, const std::filesystem::path& file, const Shape& input)
    {
        Floats inputs;
        readInputs({file}, data, input, 100,
                   {.onBatch = [&](const auto&, const Batch& batch) { inputs = batch.inputs; },
                    .onUnreadable = [](const std::string& message) { QFAIL(message.c_str()); }});
        return inputs;
    }
    static Task binary(int outputs) { return {{1, 1, 1}, {outputs}, &taskWithLoss("binary_cross_entropy")}; }

private slots:
    void initTestCase()
    {
        m_scratch.write("a.png", flatImage(1, 1, 10));
        m_scratch.write("7f3a0.png", flatImage(1, 1, 20));
        m_scratch.write("images/12.PNG", flatImage(1, 1, 30));
        m_scratch.write("images/1.2.3.png", flatImage(1, 1, 40));
    }

    void pathsMayLackTheirEndings()
    {
        QCOMPARE(everything(open("id,breed\n7f3a0,pug\na,lab\n", m_pixel)).inputs, (Floats{20, 10}));
        QCOMPARE(everything(open("7f3a0,pug\nimages\\12,lab\n", m_pixel)).inputs, (Floats{20, 30}));
        QCOMPARE(everything(open("kind,image_id\n0,12\n1,1.2.3\n", m_pixel, R"(, "root": "images")")).inputs,
                 (Floats{30, 40}));
        m_scratch.write("twice.png", flatImage(1, 1, 1));
        m_scratch.write("twice.jpg", flatImage(1, 1, 1, "JPEG"));
        VERIFY_CONTAINS(inputErrorOf([&] { open("id,label\na,x\ntwice,y\n", m_pixel); }),
                        "line 3: \"twice\" is ambiguous");
    }

    void rowNamesNeedNoHeading()
    {
        const Dataset dataset = open("\"path\" \"kind\"\n\"1\" \"a.png\" \"x\"\n\"2\" \"7f3a0.png\" \"y\"\n", m_pixel);
        QCOMPARE(joined(dataset.resolved().classes), "x|y");
    }

    void aPatientIsNeverTheLabel()
    {
        QCOMPARE(joined(open("path,Subject ID,finding\na.png,s1,x\na.png,s2,y\n", m_pixel).resolved().classes), "x|y");
        VERIFY_CONTAINS(inputErrorOf([&] { open("path,patient\na.png,1\na.png,1\n", m_pixel); }),
                        "no column of labels");
    }

    void quotesBetweenTabsAreTextUnlessAWriterAddedThem()
    {
        QCOMPARE(textsOf("a.png\t\"Go, now\"\na.png\tno\n"), "\"Go, now\"|no");
        QCOMPARE(textsOf("path\ttext\na.png\t\"Go\na.png\tnow\"\n"), "\"Go|now\"");
        QCOMPARE(textsOf("a.png\t\"\"\"Go\"\" now\"\na.png\t\"a, b\"\n"), "\"Go\" now|a, b");
        QCOMPARE(textsOf("\"a.png\"\t\"Go\"\n"), "Go");
        QCOMPARE(textsOf("a.png\tNA\na.png\tnull\na.png\tno\n"), "NA|null|no");
    }

    void theBinaryLossReadsSeveralLabels()
    {
        for (const char* both : {"rust scab", "scab;rust", "rust | scab", "\"rust, scab\""}) {
            const Dataset dataset =
                open(fmt::format("path,labels\na.png,rust\na.png,{}\na.png,scab\na.png,\na.png,NA\n", both), binary(2));
            QCOMPARE(joined(dataset.resolved().classes), "rust|scab");
            QCOMPARE(everything(dataset).targets, (Floats{1, 0, 1, 1, 0, 1, 0, 0}));
            const Experiment resolved{.data = dataset.resolved(), .folder = m_scratch.path()};
            QCOMPARE(everything(Dataset(resolved, binary(2))).targets, everything(dataset).targets);
            QVERIFY(surveySource({{"list.csv"}}, m_scratch.path()).task == binary(2));
        }
        const auto classesOf = [&](const char* text, int outputs) {
            return joined(open(text, binary(outputs)).resolved().classes);
        };
        QCOMPARE(classesOf("a.png,early blight\na.png,late blight\n", 2), "early blight|late blight");
        QCOMPARE(classesOf("a.png,leaf mould;rust\na.png,rust\n", 2), "leaf mould|rust");
        QCOMPARE(classesOf("a.png,0 12\na.png,2\n", 3), "0|2|12");
        VERIFY_CONTAINS(inputErrorOf([&] { classesOf("a.png,a;b\na.png,c\n", 2); }), "3 classes");
    }

    void predictionKeepsTheOptionsOfTraining()
    {
        const Dataset dataset =
            open("mask,scan,label\n1.2.3.png,12.PNG,x\n", m_pixel, R"(, "path_column": "scan", "root": "images")");
        const Data data = withAbsolutePaths({.data = dataset.resolved(), .folder = m_scratch.path()}).data;
        QCOMPARE(fed(data, m_scratch.write("new.csv", "mask;scan\n1.2.3.png;12.PNG\n"), m_pixel.input), Floats{30});
        QCOMPARE(fed(data, m_scratch.write("new.csv", "file\na.png\n"), m_pixel.input), Floats{10});

        Data arrays;
        arrays.train.options.set("x", "clean"s);
        const auto one = [](float value) { return npyBytes("<f4", {1, 1}, bytesOf<float>({value})); };
        QCOMPARE(fed(arrays, m_scratch.write("a.npz", zipped({{"x.npy", one(1)}, {"clean.npy", one(2)}}, false)), {1}),
                 Floats{2});
        QCOMPARE(fed(arrays, m_scratch.write("a.npz", zipped({{"x.npy", one(1)}}, false)), {1}), Floats{1});
    }

    void otherScriptsNeedTheirEncoding()
    {
        const std::string russian = recoded("a.png,кошка\na.png,собака\n", "windows-1251");
        VERIFY_CONTAINS(inputErrorOf([&] { open(russian, m_pixel); }), "its encoding cannot be told");
        VERIFY_CONTAINS(inputErrorOf([&] { open(russian, m_pixel, R"(, "encoding": "utf-8")"); }), "line 1");
        VERIFY_CONTAINS(inputErrorOf([&] { open(russian, m_pixel, R"(, "encoding": "runes")"); }), "is unknown");
        for (const auto& [encoding, word] :
             {std::pair{"windows-1251", "кошка"}, {"shift_jis", "ねこ"}, {"gbk", "猫"}, {"macintosh", "café"}}) {
            const Dataset dataset =
                open(recoded("a.png,"s + word, encoding), m_pixel, fmt::format(R"(, "encoding": "{}")", encoding));
            QCOMPARE(joined(dataset.resolved().classes), word);
        }

        std::string late;
        for (int row = 0; row < 10'000; ++row)
            late += "a.png,tea\n";
        const Dataset western = open(late + "a.png,caf\xE9", m_pixel);
        QCOMPARE(joined(western.resolved().classes), "café|tea");
        VERIFY_CONTAINS(joined(western.warnings()), "If \"café\" is misspelt");
    }
};

STRATA_TEST(ManifestsTest)
#include "ManifestsTest.moc"
