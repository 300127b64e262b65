#include "Trained.h"
#include "cli/Program.h"
#include "runs/Points.h"

#include <QJsonArray>

using namespace strata;
using namespace strata::test;

class EvaluateTest : public QObject {
    Q_OBJECT

private slots:
    void scoresEveryCheckpointAsItWouldAlone()
    {
        const Scratch scratch;
        const RunFolder run = trained(writePointsExperiment(scratch));
        const auto files = checkpointFiles(run.path() / RunFolder::checkpointsFolder);
        const Outcome all = runCli(scratch, {"evaluate", "run", "--all-checkpoints", "--json"});
        VERIFY_STATUS(all, 0);
        const QJsonArray rows = all.json()["checkpoints"].toArray();
        QVERIFY(files.size() > 1);
        QCOMPARE(rows.size(), std::ssize(files));
        int row = 0;
        for (const auto& [step, file] : files) {
            QJsonObject scores = rows[row++].toObject();
            QCOMPARE(scores.take("epoch").toDouble(), static_cast<double>(step) / 5);
            QCOMPARE(scores.take("best").toBool(), step == run.record().best.step);
            QCOMPARE(scores,
                     runCli(scratch, {"evaluate", "run", "--checkpoint", QString::number(step), "--json"}).json());
        }

        const Outcome table = runCli(scratch, {"evaluate", "run", "--all-checkpoints"});
        VERIFY_CONTAINS(table.output, "20 samples of the validation split\n\nstep  epoch  accuracy");
        VERIFY_CONTAINS(table.output, "  20   4.00   100.00%");
        QCOMPARE(QString::fromStdString(table.errors).count("no test split"), 1);
        VERIFY_STATUS(runCli(scratch, {"evaluate", "run", "--all-checkpoints", "--checkpoint", "last"}), 2);
    }

    void namesADamagedCheckpointAndScoresTheRest()
    {
        const Scratch scratch;
        const RunFolder run = trained(writePointsExperiment(scratch));
        const auto files = checkpointFiles(run.path() / RunFolder::checkpointsFolder);
        std::filesystem::resize_file(files.at(20), 100);
        const Outcome outcome = runCli(scratch, {"evaluate", "run", "--all-checkpoints", "--json"});
        VERIFY_STATUS(outcome, 2);
        VERIFY_CONTAINS(outcome.errors, files.at(20).filename().string());
        QCOMPARE(outcome.json()["checkpoints"].toArray().size(), std::ssize(files) - 1);
    }
};

STRATA_TEST(EvaluateTest)
#include "EvaluateTest.moc"
