#include "Fixtures.h"
#include "core/Files.h"
#include "data/Downloads.h"
#include "data/Inputs.h"
#include "data/SamplesFile.h"

#include <QCryptographicHash>
#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

using namespace strata;
using namespace strata::test;
using namespace std::string_literals;

namespace fs = std::filesystem;

namespace {

const Task pixel{{1, 1, 1}, {2}};

/// The message of the finding that holds `part`, after its severity.
std::string finding(const CheckReport& report, std::string_view part)
{
    for (const auto& [severity, message] : report.findings) {
        if (message.find(part) != std::string::npos)
            return fmt::format("{}: {}", severityName(severity), message);
    }
    return "no finding";
}

struct Read {
    std::vector<std::string> names;
    std::vector<Batch> batches;
    std::vector<std::string> faults;
};

Read readAll(const std::vector<fs::path>& paths, const Data& data, const Shape& input)
{
    Read read;
    readInputs(paths, data, input, 8,
               {.onBatch =
                    [&](const std::vector<std::string>& names, const Batch& batch) {
                        for (const std::string& name : names)
                            read.names.push_back(fs::path(name).filename());
                        read.batches.push_back(batch);
                    },
                .onUnreadable = [&](const std::string& message) { read.faults.push_back(message); }});
    return read;
}

/// A content that starts with "->" makes a link.
RemoteFile writeArchive(const fs::path& file, const std::map<std::string, std::string>& entries)
{
    archive* writer = archive_write_new();
    archive_write_add_filter_gzip(writer);
    archive_write_set_format_ustar(writer);
    archive_write_open_filename(writer, file.c_str());
    for (const auto& [name, content] : entries) {
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, name.c_str());
        archive_entry_set_filetype(entry, content.starts_with("->") ? AE_IFLNK : AE_IFREG);
        if (content.starts_with("->"))
            archive_entry_set_symlink(entry, content.c_str() + 2);
        archive_entry_set_size(entry, std::ssize(content));
        archive_write_header(writer, entry);
        archive_write_data(writer, content.data(), content.size());
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    const QByteArray digest =
        QCryptographicHash::hash(QByteArray::fromStdString(readFile(file)), QCryptographicHash::Sha256);
    return {.name = "set.tar.gz", .sha256 = digest.toHex().toStdString()};
}

} // namespace

class CheckTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    CheckReport check(const std::string& train, const std::string& test, const Task& task = pixel)
    {
        m_scratch.write("train.csv", "path,label,patient\n" + train);
        m_scratch.write("test.csv", "path,label,patient\n" + test);
        return checkExperiment(experimentIn(
            m_scratch, R"("train": "train.csv", "test": "test.csv", "validation": 0, "group": "patient")", task));
    }

private slots:
    void initTestCase()
    {
        for (int grey = 0; grey < 16; ++grey)
            m_scratch.write(fmt::format("{}.png", grey), flatImage(1, 1, grey));
        m_scratch.write("copy.png", flatImage(1, 1, 0));
        m_scratch.write("cut.png", flatImage(1, 1, 0).substr(0, 40));
        m_scratch.write("nan.npy", npyBytes("<f4", {1, 1}, bytesOf<float>({NAN})));
    }

    void soundDataHasOnlyNotes()
    {
        const CheckReport report = check("0.png,a,p\n1.png,b,q\n", "2.png,a,r\n3.png,b,s\n");
        QCOMPARE(report.findings.size(), 2U);
        QCOMPARE(finding(report, "Samples"), "note: Samples: 2 train, 0 validation, 2 test.");
        VERIFY_CONTAINS(finding(report, "only 1 step"), "note: training.epochs");
        QCOMPARE(joined(report.classes), "a|b");
    }

    void eachFaultIsNamed_data()
    {
        QTest::addColumn<std::string>("rows");
        QTest::addColumn<std::string>("kind");
        QTest::addColumn<std::string>("names");
        QTest::newRow("truncated") << "cut.png,a,t"s << "unreadable"s << "cut.png: the image is truncated"s;
        QTest::newRow("missing") << "gone.png,a,t"s << "do not exist"s << R"(test.csv, line 3: "gone.png")"s;
        QTest::newRow("NaN") << "nan.npy,a,t"s << "NaN"s << "nan.npy"s;
        QTest::newRow("leak") << "copy.png,a,t"s << "two splits"s << R"("copy.png" (test))"s;
        QTest::newRow("two labels") << "2.png,b,t"s << "two labels"s << R"("2.png" ("b"))"s;
        QTest::newRow("group") << "3.png,b,q"s << "same group"s << R"("q")"s;
        QTest::newRow("absent class") << ""s << "missing from the test split"s << R"("b")"s;
        QTest::newRow("case") << "3.png,B,t"s << "case or spacing"s << R"("B")"s;
        QTest::newRow("spacing") << "3.png,a ,t"s << "spacing"s << R"("a ")"s;
        QTest::newRow("spare outputs") << ""s << "spare outputs"s << "2 classes, but the model has 3 outputs"s;
    }

    void eachFaultIsNamed()
    {
        QFETCH(std::string, rows);
        QFETCH(std::string, kind);
        QFETCH(std::string, names);
        const CheckReport report = check("0.png,a,p\n1.png,b,q\n", "2.png,a,r\n" + rows, {{1, 1, 1}, {3}});
        VERIFY_CONTAINS(finding(report, kind), names);
        QVERIFY(finding(report, kind).starts_with("warning") && !report.hasErrors());
    }

    void heavyImbalanceIsAWarning()
    {
        std::string rows = "0.png,rare,p\n";
        for (int grey = 1; grey < 13; ++grey)
            rows += fmt::format("{}.png,common,p\n", grey);
        VERIFY_CONTAINS(finding(check(rows, "15.png,rare,q"), "imbalanced"), R"("common" has 12 samples)");
    }

    void whatCannotTrainIsAnError()
    {
        const CheckReport report = check("0.png,a,p\n1.png,b,q\n", "2.png,c,r\n");
        QVERIFY(finding(report, "3 classes").starts_with("error"));
        QCOMPARE(joined(report.classes), "a|b|c");
        QVERIFY(finding(check("0.png,a,p\n", "2.png,a,r\n", {{5}, {2}}), "cannot fit").starts_with("error"));
        QVERIFY(check("0.png,a,p\ncut.png,a,p\ncut.png,a,p\ncut.png,a,p\n", "2.png,a,r\n").hasErrors());
    }

    void aHugeSourceIsSampled()
    {
        m_scratch.write("huge", std::string(300'000 * 2, '\1'));
        const std::string data =
            R"("train": {"path": "huge", "shape": 1, "value_type": "uint8", "label_type": "uint8"}, "validation": 0)";
        VERIFY_CONTAINS(finding(checkExperiment(experimentIn(m_scratch, data, pixel)), "huge, so"),
                        "250,000 of 300,000 samples");
    }

    void aCheckCanBeCancelled()
    {
        struct Cancelled {};
        const auto cancel = [](std::string_view task, std::int64_t, std::int64_t) {
            if (task == "Checking samples")
                throw Cancelled();
        };
        const Experiment experiment =
            experimentIn(m_scratch, R"("train": {"synthetic": "blobs", "count": 200000})", {{32, 32, 1}, {2}});
        QVERIFY_THROWS_EXCEPTION(Cancelled, checkExperiment(experiment, cancel));
    }

    void savedSamplesReadBack()
    {
        const Task task{{4, 4, 3}, {3}};
        const Dataset dataset =
            openData(m_scratch, R"("train": {"synthetic": "blobs", "count": 70}, "validation": 0)", task);
        QCOMPARE(saveSamples(dataset, dataset.split(Split::Train), m_scratch / "out/saved.npz").count, 70);
        const Batch saved = everything(openData(m_scratch, R"("train": "out/saved.npz", "validation": 0)", task));
        QCOMPARE(saved.inputs, everything(dataset).inputs);
        QCOMPARE(saved.classes, everything(dataset).classes);
        QCOMPARE(std::distance(fs::directory_iterator(m_scratch / "out"), {}), 1);
    }

    void looseInputsNeedOnlyTheResolvedData()
    {
        m_scratch.write("new/deep/a.png", flatImage(3, 3, 51));
        m_scratch.write("new/b.txt", "notes, which are passed over");
        m_scratch.write("new/c.heic", "a picture that cannot be read");
        const fs::path many = m_scratch.write("many.npy", npyBytes("<f4", {2, 1, 1}, bytesOf<float>({2, 3})));
        const Read read =
            readAll({m_scratch / "new", many, m_scratch / "gone.png"}, {.train = {{"not opened"}}}, pixel.input);
        QCOMPARE(joined(read.names), "a.png|many.npy[0]|many.npy[1]");
        QCOMPARE(read.batches.at(0).inputs, (std::vector<float>{0.2F, 2, 3}));
        QCOMPARE(read.faults.size(), 2U);

        QCOMPARE(joined(readAll({m_scratch.write("list.csv", "path\n3.png\n")}, {}, pixel.input).names), "3.png");

        Data table;
        table.train.options.set("feature_columns", std::vector{"a"s, "b"s});
        const Read rows = readAll(
            {m_scratch.write("rows.csv", "b,id,a\n2,7,1\n,8,1\n"), m_scratch.write("bare.csv", "3,4\n")}, table, {2});
        QCOMPARE(rows.batches.at(0).inputs, (std::vector<float>{1, 2, 3, 4}));
        VERIFY_CONTAINS(joined(rows.faults), "rows.csv, line 3");
    }

    void aWideLineKeepsItsNaturalWidth()
    {
        Data data{.alphabet = "aß"};
        data.settings.set("fit", "pad"s);
        const Read read = readAll(
            {m_scratch.write("short.png", flatImage(12, 8, 9)), m_scratch.write("long.png", flatImage(100, 8, 9))},
            data, {4, 16, 1});
        QCOMPARE(read.batches.at(0).shape, (Shape{4, 16, 1}));
        QCOMPARE(read.batches.at(0).widths, std::vector{6});
        QCOMPARE(read.batches.at(1).shape, (Shape{4, 50, 1}));
        QCOMPARE(read.batches.at(1).inputs.size(), 200U);
        QCOMPARE(spell(data, {2, 1, 3}), "ßa\uFFFD");
    }

    void aDownloadIsVerifiedAndUnpacked()
    {
        const Scratch scratch;
        RemoteFile file = writeArchive(scratch / "download", {{"batches/a.bin", "one"}, {"batches/more/b.bin", "two"}});
        installDownload(file, scratch / "download", scratch / "sets/cifar");
        QCOMPARE(readFile(scratch / "sets/cifar/a.bin") + readFile(scratch / "sets/cifar/more/b.bin"), "onetwo");
        QVERIFY(isInstalled({.lastFile = "a.bin"}, scratch / "sets/cifar"));

        file.sha256[0] ^= 1;
        VERIFY_CONTAINS(inputErrorOf([&] { installDownload(file, scratch / "download", scratch / "other"); }),
                        "checksum");
        QVERIFY(!fs::exists(scratch / "other"));
    }

    void anUnsafeArchiveLeavesNothing()
    {
        const Scratch scratch;
        const std::map<std::string, std::string> unsafe{
            {"z/../../escaped", "x"}, {scratch / "absolute", "x"}, {"link", "->.."}};
        for (const auto& entry : unsafe) {
            const RemoteFile file = writeArchive(scratch / "download", {{"a", "fine"}, entry});
            VERIFY_CONTAINS(inputErrorOf([&] { installDownload(file, scratch / "download", scratch / "set"); }),
                            entry.first);
            QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
        }
    }

    void mnistHasItsListedChecksums()
    {
        SKIP_WITHOUT(publicData("mnist"));
        const Scratch scratch;
        const PublicDataset& mnist = publicDatasets().front();
        for (const RemoteFile& file : mnist.files) {
            QVERIFY(!isInstalled(mnist, scratch / "mnist"));
            installDownload(file, publicData("mnist") / file.name, scratch / "mnist");
            QCOMPARE(std::ssize(readFile(scratch / "mnist" / file.name)), file.bytes);
        }
        QVERIFY(isInstalled(mnist, scratch / "mnist"));
    }
};

STRATA_TEST(CheckTest)
#include "CheckTest.moc"
