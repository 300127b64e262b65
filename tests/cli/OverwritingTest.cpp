#include "Program.h"
#include "core/Files.h"
#include "runs/Points.h"

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

class OverwritingTest : public QObject {
    Q_OBJECT

    Outcome cli(const QString& line) const { return runCli(m_scratch, line.split(' ')); }

    Scratch m_scratch;

private slots:
    void initTestCase()
    {
        writePointsExperiment(m_scratch);
        VERIFY_STATUS(cli("train points.json --out run --threads 1"), 0);
        VERIFY_STATUS(cli("export run --to model.onnx"), 0);
        fs::create_directory(m_scratch / "arrays");
        for (const char* file : {"points.npz", "arrays/train.npz", "elsewhere.npz"})
            VERIFY_STATUS(cli(QString("samples points.json --to ") + file), 0);
        fs::create_symlink("points.npz", m_scratch / "link.npz");
        fs::create_symlink("../elsewhere.npz", m_scratch / "arrays/test.npz");
        fs::create_symlink("points.json", m_scratch / "experiment.npz");
        fs::create_symlink("run/metrics.csv", m_scratch / "metrics.onnx");
        fs::create_symlink("model.onnx", m_scratch / "model.json");
    }

    void isRefused_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char* command, const char* cause) { QTest::newRow(command) << command << cause; };
        add("samples points.json --set data.train=points.npz --to points.npz", "is an input");
        add("samples points.json --set data.test=points.npz --to arrays/../link.npz", "is an input");
        add("samples points.json --set data.train=arrays --to arrays/train.npz", "is part of the input");
        add("samples points.json --set data.train=arrays --to elsewhere.npz", "is part of the input");
        add("samples points.json --to experiment.npz", "is an input");
        add("export run --to run/checkpoints/step-00000020.safetensors", "belongs to the run");
        add("export run --to metrics.onnx", "belongs to the run");
        add("import model.onnx --to points.json", "give --force");
        add("import model.onnx --force --to points.csv", "is no experiment");
        add("import model.onnx --force --to model.json", "is an input");
        add("import model.onnx --force --to run/experiment.json", "belongs to the run");
    }

    void isRefused()
    {
        QFETCH(QString, command);
        QFETCH(QString, cause);
        const fs::path file = m_scratch / command.section(' ', -1).toStdString();
        const std::string before = readFile(file);
        const Outcome outcome = cli(command);
        VERIFY_STATUS(outcome, 2);
        VERIFY_CONTAINS(outcome.errors, cause.toStdString());
        QVERIFY(readFile(file) == before);
    }

    void anEarlierOutputIsReplaced()
    {
        for (int turn = 0; turn < 2; ++turn) {
            VERIFY_STATUS(cli("samples points.json --to again.npz"), 0);
            VERIFY_STATUS(cli("export run --to run/model.py"), 0);
        }
        QVERIFY(!fs::exists(m_scratch / "run/model-2.safetensors"));
        const fs::path experiment = m_scratch.write("old.json", "{}");
        VERIFY_STATUS(cli("import model.onnx --to old.json --force"), 0);
        VERIFY_CONTAINS(readFile(experiment), "old.safetensors");
    }

    void aSweepThatWasKilledAsItStartedGoesOn()
    {
        const fs::path draft = m_scratch.write("sweep/.sweep.json.1.part", "{");
        VERIFY_STATUS(cli("sweep points.json --out sweep --seeds 1 --threads 1"), 0);
        QVERIFY(!fs::exists(draft));
    }
};

STRATA_TEST(OverwritingTest)
#include "OverwritingTest.moc"
