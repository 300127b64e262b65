#include "cli/Program.h"
#include "compute/Devices.h"
#include "runs/store/RunFolder.h"
#include "runs/store/Weights.h"
#include "support/MadeUp.h"

#include <QImage>
#include <QStandardPaths>
#include <fmt/core.h>

#include <csignal>
#include <fstream>

using namespace strata;
using namespace strata::test;

#define SKIP_WITHOUT_MPI()                                                                                             \
    if (QStandardPaths::findExecutable("mpirun").isEmpty())                                                            \
    QSKIP("Open MPI is not installed.")

namespace {

/// 16 pictures, of which one cannot be read, in batches of 7: the last batch leaves a third process without a sample.
void writeExperiment(const Scratch& scratch)
{
    Random random(1, Purpose::Synthesis);
    for (int index = 0; index < 16; ++index) {
        QImage picture(6, 6, QImage::Format_Grayscale8);
        std::generate_n(picture.bits(), picture.sizeInBytes(), [&] { return random.below(256); });
        const auto file = scratch.write(fmt::format("pictures/{}/{}.png", index % 2, index), "\x89PNG broken");
        if (index != 5)
            picture.save(file.c_str());
    }
    scratch.write("net.json", R"({"format": 1, "model": {"input": [6, 6, 1], "layers": [
        {"type": "conv", "filters": 4, "kernel": 3}, {"type": "batch_norm"}, {"type": "tanh"}, {"type": "flatten"},
        {"type": "dropout", "rate": 0.2}, {"type": "dense", "units": 2}]},
      "data": {"train": "pictures", "validation": 0, "augment": [{"type": "flip"}]},
      "training": {"batch_size": 7, "epochs": 4, "learning_rate": 0.02, "optimizer": {"type": "sgd", "momentum": 0.9}}})");
}

/// The last weights, and every step's loss.
Tensors outcomeOf(const std::filesystem::path& folder)
{
    const RunFolder run(folder);
    Tensors tensors = loadWeights(run.checkpoint("last"), WeightKind::Raw);
    const Curves curves = run.curves();
    for (const MetricPoint& point : curves.at("train/loss"))
        tensors["losses"].values.push_back(static_cast<float>(point.value));
    return tensors;
}

std::vector<pid_t> childrenOf(qint64 process)
{
    std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", process));
    return {std::istream_iterator<pid_t>(list), {}};
}

} // namespace

class ProcessesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        writeExperiment(m_scratch);
        VERIFY_STATUS(runCli(m_scratch, training("alone")), 0);
    }

    void replicasMatchOneProcess_data()
    {
        QTest::addColumn<QString>("devices");
        QTest::addColumn<int>("processes");
        QTest::newRow("two-threads") << "cpu,cpu" << 1;
        QTest::newRow("two-processes") << "cpu" << 2;
        QTest::newRow("three-processes") << "cpu" << 3;
        QTest::newRow("two-kinds") << "opencl:0,cpu" << 1;
    }

    void replicasMatchOneProcess()
    {
        QFETCH(QString, devices);
        QFETCH(int, processes);
        if (processes > 1) {
            SKIP_WITHOUT_MPI();
        }
        if (devices.contains("opencl") && std::ranges::count(listDevices(), "opencl:0", &Device::id) == 0)
            QSKIP("There is no OpenCL device.");
        const char* out = QTest::currentDataTag();
        const Outcome outcome = Program(m_scratch, training(out) << "--device" << devices, mpirun(processes)).wait();
        VERIFY_STATUS(outcome, 0);
        VERIFY_CONTAINS(outcome.errors, "5.png");
        QCOMPARE(RunFolder(m_scratch / out).record().replicas, std::max(processes, 2));
        QCOMPARE(firstDifference(outcomeOf(m_scratch / out), outcomeOf(m_scratch / "alone"), 2e-5), "");
    }

    void aDeadProcessEndsTheJobWhichResumesWithAnyNumber()
    {
        SKIP_WITHOUT_MPI();
        const std::filesystem::path folder = m_scratch / "killed";
        const QStringList endless = {"--set", "training.epochs=1000000", "--set", "training.checkpoint_every=4"};
        Program job(m_scratch, training("killed") + endless, mpirun(2));
        const auto hasSaved = [&] {
            return std::filesystem::exists(folder / "checkpoints") &&
                   checkpointFiles(folder / "checkpoints").size() > 1;
        };
        QVERIFY(QTest::qWaitFor(hasSaved, 60'000));
        const std::vector<pid_t> processes = childrenOf(job.processId());
        QCOMPARE(processes.size(), 2U);
        ::kill(processes.back(), SIGKILL);
        QVERIFY(job.wait().status > 0);
        // mpirun may return before the other process has finished dying.
        QTRY_VERIFY_WITH_TIMEOUT(RunFolder(folder).record().state != RunState::Running, 30'000);

        const std::int64_t epochs = RunFolder(folder).checkpoint("last").position.step / 3 + 2;
        const QStringList longer = {"--set", QString("training.epochs=%1").arg(epochs)};
        std::filesystem::copy(folder, m_scratch / "copy", std::filesystem::copy_options::recursive);
        VERIFY_STATUS(Program(m_scratch, QStringList{"resume", "killed"} + longer, mpirun(3)).wait(), 0);
        VERIFY_STATUS(runCli(m_scratch, QStringList{"resume", "copy"} + longer), 0);
        QCOMPARE(std::ssize(outcomeOf(folder).at("losses").values), 3 * epochs);
        QCOMPARE(firstDifference(outcomeOf(folder), outcomeOf(m_scratch / "copy"), 2e-5), "");
    }

    void aProcessThatCannotStartIsNamed()
    {
        SKIP_WITHOUT_MPI();
        const Outcome outcome = Program(m_scratch, training("never") << "--device" << "cpu,abacus", mpirun(2)).wait();
        VERIFY_STATUS(outcome, 2);
        VERIFY_CONTAINS(outcome.errors, "Replica 2 of 2 (abacus on ");
        QVERIFY(!std::filesystem::exists(m_scratch / "never"));
    }

private:
    static QStringList training(const QString& out) { return {"train", "net.json", "--out", out, "--threads", "1"}; }

    Scratch m_scratch;
};

STRATA_TEST(ProcessesTest)
#include "ProcessesTest.moc"
