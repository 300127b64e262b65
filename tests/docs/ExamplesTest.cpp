#include "Manual.h"
#include "cli/Program.h"
#include "data/Fixtures.h"
#include "experiment/Experiment.h"

#include <QImage>
#include <QRegularExpression>
#include <fmt/format.h>

#include <cmath>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

/// A synopsis, or a command that needs a GPU, a cluster, outside data or a run that is training just then.
bool cannotBeRun(const QStringList& words)
{
    static const QRegularExpression signs(
        R"(^(mpirun|srun|steer)$|^\[|^[A-Z]+(\.|$)|\$|(cuda|opencl|hf):|^--test$|/data/|~/)");
    return !words.filter(signs).isEmpty();
}

/// The same command with next to no training or scoring in it.
QStringList cutShort(QStringList arguments)
{
    static const QRegularExpression furnished(R"(photos|^(experiment|houses|load|scans|organs|lines)\.json$)");
    const bool hasLittleData = !arguments.filter(furnished).isEmpty();
    const QString command = arguments.first();
    if (command == "train" || command == "sweep") {
        arguments << "--set" << "training.steps=2";
        if (!hasLittleData && !arguments.contains("--folds"))
            arguments << "--set" << "data.validation=0.002";
    }
    if (command == "suggest" && !arguments.contains("--model"))
        arguments << "--model" << "scratch";
    if (command == "sweep" && !hasLittleData)
        arguments << "--dry-run";
    if (command == "evaluate" && !arguments.contains("--batches") && !arguments.contains("--against"))
        arguments << "--batches" << "1";
    if (command == "rate-test" && !arguments.contains("--steps"))
        arguments << "--steps" << "20";
    return arguments;
}

void furnishTables(const Scratch& scratch)
{
    std::string houses = "id,area,rooms,district,price\n";
    for (int row = 0; row < 60; ++row) {
        const int area = 40 + row * 7 % 90;
        houses += fmt::format("{},{},{},{},{}\n", row, area, row % 11 == 0 ? "" : std::to_string(1 + row % 5),
                              row % 3 == 0 ? "north" : "centre", 3000 * area + 13 * row);
    }
    scratch.write("houses.csv", houses);
    scratch.write("new-houses.csv", "id,area,rooms,district\n100,50,2,north\n");

    std::string load = "time,load\n";
    for (int hour = 0; hour < 30 * 24; ++hour)
        load +=
            fmt::format("2024-01-{:02} {:02}:00,{:.2f}\n", 1 + hour / 24, hour % 24, 100 + 30 * std::sin(hour / 3.82));
    scratch.write("load.csv", load);
}

void furnishScans(const Scratch& scratch)
{
    constexpr int side = 8;
    std::string labels = "path,label,patient\n";
    for (int number = 0; number < 20; ++number) {
        std::vector<std::int16_t> scan;
        std::vector<std::int16_t> mask;
        for (int voxel = 0; voxel < side * side * side; ++voxel) {
            mask.push_back(voxel < 100 + number ? 1 : 0);
            scan.push_back(static_cast<std::int16_t>(900 * mask.back() - 1000 + voxel % 50));
        }
        const std::string name = fmt::format("case{}.nii.gz", number);
        for (const char* folder : {"scans/", "new-scans/", "organs/images/"})
            scratch.write(folder + name, gzipped(niftiBytes({side, side, side}, scan)));
        scratch.write("organs/masks/" + name, gzipped(niftiBytes({side, side, side}, mask)));
        labels += fmt::format("{},{},P{}\n", name, number < 10 ? "benign" : "malignant", number / 2);
    }
    scratch.write("scans/labels.csv", labels);
}

void furnishLines(const Scratch& scratch)
{
    std::string labels = "path,text,book\n";
    for (int number = 0; number < 20; ++number) {
        const std::string name = fmt::format("{}.png", number);
        for (const char* folder : {"lines/", "new-lines/"})
            scratch.write(folder + name, flatImage(160 + 4 * number, 32, 10 * number));
        labels += fmt::format("{},\"Line {}, read\",book{}\n", name, number, number / 2);
    }
    scratch.write("lines/labels.csv", labels);
}

/// The files that the manual's examples speak of.
void furnish(const Scratch& scratch)
{
    fs::create_directory_symlink(sourcePath("resources"), scratch / "resources");
    for (const fs::directory_entry& entry : fs::directory_iterator(sourcePath("resources/templates")))
        fs::copy_file(entry.path(), scratch.path() / entry.path().filename());
    for (int number = 0; number < 20; ++number) {
        const fs::path folder = scratch / "photos" / (number % 2 == 0 ? "ants" : "bees");
        fs::create_directories(folder);
        QImage image(32, 32, QImage::Format_RGB888);
        image.fill(QColor(10 * number, 200 * (number % 2), 90));
        QVERIFY(image.save((folder / (std::to_string(number) + ".png")).c_str()));
    }
    fs::copy(scratch / "photos/ants", scratch / "new-photos");
    furnishTables(scratch);
    furnishScans(scratch);
    furnishLines(scratch);
    scratch.write("experiment.json", jsonBlocks(pageText("docs/experiment-file.md")).first().toStdString());
}

} // namespace

class ExamplesTest : public QObject {
    Q_OBJECT

    Scratch m_trained;

    static void addPages()
    {
        QTest::addColumn<QString>("page");
        for (const QString& page : manualPages())
            QTest::newRow(qPrintable(page)) << page;
    }

private slots:
    void initTestCase()
    {
        furnish(m_trained);
        VERIFY_STATUS(runCli(m_trained, cutShort({"train", "lenet-5.json", "--out", "lenet"})), 0);
        QVERIFY(commandLines(pageText("README.md")).size() >= 3);
    }

    void commandsRun_data() { addPages(); }

    void commandsRun()
    {
        QFETCH(QString, page);
        const QString text = pageText(page);
        const Scratch scratch;
        furnish(scratch);
        if (!text.contains("--out runs/lenet ")) {
            fs::create_directory(scratch / "runs");
            fs::copy(m_trained / "lenet", scratch / "runs/lenet", fs::copy_options::recursive);
        }
        for (const QStringList& words : commandLines(text)) {
            const qsizetype program = words.indexOf(QRegularExpression(".*strata-cli"));
            const QStringList arguments = words.mid(program + 1);
            const Outcome outcome =
                runCli(scratch, cannotBeRun(words) ? QStringList{arguments.first(), "--help"} : cutShort(arguments));
            QVERIFY2(outcome.status == 0, qPrintable(words.join(' ') + ": " + outcome.errors.c_str()));
            if (!cannotBeRun(words))
                continue;
            for (const QRegularExpressionMatch& flag : QRegularExpression("--[a-z-]+").globalMatch(arguments.join(' ')))
                VERIFY_CONTAINS(outcome.output, flag.captured().toStdString() + ' ');
        }
    }

    void everyCommandAndOptionIsInTheManual()
    {
        QString manual;
        for (const QString& page : manualPages())
            manual += pageText(page);
        const QString help = runCli(m_trained, {"--help"}).output.c_str();
        const QRegularExpression command("^  ([a-z-]+) ", QRegularExpression::MultilineOption);
        int commands = 0;
        for (const QRegularExpressionMatch& name : command.globalMatch(help.section("Commands:", 1))) {
            ++commands;
            VERIFY_CONTAINS(pageText("docs/command-line.md").toStdString(), "`" + name.captured(1).toStdString());
            const QString options = runCli(m_trained, {name.captured(1), "--help"}).output.c_str();
            for (const QRegularExpressionMatch& flag : QRegularExpression("--[a-z-]+").globalMatch(options))
                QVERIFY2(manual.contains(flag.captured()), qPrintable(name.captured(1) + ' ' + flag.captured()));
        }
        QVERIFY(commands > 10);
    }

    void experimentsParse_data() { addPages(); }

    void experimentsParse()
    {
        QFETCH(QString, page);
        for (const QString& block : jsonBlocks(pageText(page))) {
            const QString model = R"("model": {"input": [1], "layers": []})";
            const QString text = block.startsWith('{') ? block : QString("{\"format\": 1, %1, %2}").arg(model, block);
            QCOMPARE(inputErrorOf([&] { parseExperiment(text.toStdString(), "example.json"); }).c_str(), "no error");
        }
    }

    void linksLeadSomewhere_data() { addPages(); }

    void linksLeadSomewhere()
    {
        QFETCH(QString, page);
        for (const QString& link : localLinks(pageText(page))) {
            const QString file = link.section('#', 0, 0);
            const QString anchor = link.section('#', 1);
            const QString target = file.isEmpty() ? page : page.left(page.lastIndexOf('/') + 1) + file;
            QVERIFY2(fs::exists(sourcePath(target.toStdString())), qPrintable(link));
            QVERIFY2(anchor.isEmpty() || anchors(pageText(target)).contains(anchor), qPrintable(link));
        }
    }
};

STRATA_TEST(ExamplesTest)
#include "ExamplesTest.moc"
