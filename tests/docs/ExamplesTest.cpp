#include "Manual.h"
#include "cli/Program.h"
#include "experiment/Experiment.h"

#include <QImage>
#include <QRegularExpression>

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
    const QString command = arguments.first();
    if (command == "train" || command == "sweep") {
        arguments << "--set" << "training.steps=2";
        if (arguments.filter(QRegularExpression("photos|(experiment|suggested).json|^--folds$")).isEmpty())
            arguments << "--set" << "data.validation=0.002";
    }
    if (command == "suggest" && !arguments.contains("--model"))
        arguments << "--model" << "scratch";
    if (command == "sweep")
        arguments << "--dry-run";
    if (command == "evaluate" && !arguments.contains("--batches"))
        arguments << "--batches" << "1";
    if (command == "rate-test" && !arguments.contains("--steps"))
        arguments << "--steps" << "20";
    return arguments;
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
    fs::copy_file(scratch / "photos/ants/0.png", scratch / "shirt.png");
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
