#include "report/Report.h"
#include "evaluation/Trained.h"
#include "graph/PlanRows.h"
#include "report/ReportCommand.h"
#include "runs/Points.h"
#include "session/RunSession.h"
#include "window/LinkedModels.h"

#include <QAction>
#include <QMainWindow>
#include <QProcess>
#include <QSignalSpy>
#include <QStandardPaths>

using namespace strata;
using namespace strata::test;

namespace {

/// The text of each page as Poppler reads it, with single spaces.
QStringList pagesOf(const std::filesystem::path& file)
{
    QProcess reader;
    reader.start("pdftotext", {"-layout", QString::fromStdString(file), "-"});
    reader.waitForFinished();
    QStringList pages = QString::fromUtf8(reader.readAllStandardOutput()).split('\f', Qt::SkipEmptyParts);
    for (QString& page : pages)
        page = page.simplified().normalized(QString::NormalizationForm_KC);
    return pages;
}

QStringList pagesOf(const ReportFacts& facts)
{
    const Scratch scratch;
    Report(std::make_shared<ReportFacts>(facts)).write(scratch / "report.pdf");
    return pagesOf(scratch / "report.pdf");
}

} // namespace

class ReportTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        if (QStandardPaths::findExecutable("pdftotext").isEmpty())
            QSKIP("This needs pdftotext, from poppler-utils.");
    }

    void tellsAllOfARun()
    {
        const Scratch scratch;
        const RunFolder run = trained(writePointsExperiment(scratch));
        RunSession session(scratch.path());
        QMainWindow window;
        ReportCommand command(&session, &window);
        QVERIFY(!command.action()->isEnabled());
        session.show(run.path());
        QTRY_VERIFY(command.action()->isEnabled());

        QSignalSpy written(&command, &ReportCommand::written);
        command.write(run.path(), QString::fromStdString(scratch / "report.pdf"));
        QVERIFY(written.wait(30'000));
        const std::string text = pagesOf(scratch / "report.pdf").join(' ').toStdString();
        for (const char* part : {"Finished at step 20 of 20", "20 samples of the validation split", "Confusion matrix",
                                 "right, AUC 1.000", "left 10 100.0% 100.0% 100.0% 1.0000", "Learning rate", "Epoch",
                                 "hidden.weight trainable 8×2 16", "training.batch_size 16"})
            VERIFY_CONTAINS(text, part);

        QSignalSpy failed(&command, &ReportCommand::failed);
        command.write(run.path(), QString::fromStdString(scratch / "points.csv" / "report.pdf"));
        QVERIFY(failed.wait(30'000));
        VERIFY_CONTAINS(failed[0][0].toString().toStdString(), "report.pdf");
    }

    void doesWithoutTheData()
    {
        const Scratch scratch;
        const RunFolder run = trained(writePointsExperiment(scratch));
        std::filesystem::remove(scratch / "points.csv");
        ReportFacts facts = gatherReportFacts(run.path());
        facts.messages.push_back(
            {.step = 15, .text = "It overfits.", .evidence = "The loss rose.", .advice = "Stop sooner."});
        const std::string text = pagesOf(facts).join(' ').toStdString();
        for (const char* part : {"No checkpoint was scored", "points.csv", "The best validation during training",
                                 "100.00%", "1. Step 15: It overfits. The loss rose. Stop sooner."})
            VERIFY_CONTAINS(text, part);
    }

    void drawsAUNet()
    {
        ReportFacts facts{.name = "U", .experiment = experimentOf(uNetLayers)};
        facts.plan = analyse(facts.experiment.model);
        const std::string text = pagesOf(facts).join(' ').toStdString();
        for (const char* part : {"Feature maps and skips", "conv 3×3, relu"})
            VERIFY_CONTAINS(text, part);
    }

    void carriesLongTablesOverPages()
    {
        ReportFacts facts{.name = "deep",
                          .experiment = loadExperiment(sourcePath("resources/templates/resnet164.json"))};
        facts.plan = analyse(facts.experiment.model);
        const QStringList pages = pagesOf(facts);
        QVERIFY(pages.size() > 3);
        for (int page = 0; page < pages.size(); ++page) {
            QVERIFY(pages[page].endsWith(QString("deep Page %1 of %2").arg(page + 1).arg(pages.size())));
            if (pages[page].contains("running_mean"))
                QVERIFY(pages[page].contains("Tensor Kind Shape Values"));
            if (pages[page].contains(" relu "))
                QVERIFY(pages[page].contains("Layer Type Settings Output"));
        }
        const std::string text = pages.join(' ').toStdString();
        for (const PlanRows::TensorRow& row : rowsOf(facts.plan).tensors)
            VERIFY_CONTAINS(text, fmt::format("{} {} {} {}", row.name, row.kind, row.shape, row.values));
    }
};

STRATA_TEST(ReportTest)
#include "ReportTest.moc"
