#include "Bench.h"
#include "SameRun.h"
#include "core/Draft.h"
#include "core/Files.h"
#include "core/ReadError.h"
#include "data/formats/ScratchFolder.h"
#include "runs/start/Continuation.h"
#include "runs/store/FalseStart.h"

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

/// While it lives, opening the file fails for a cause that is not in its bytes, even for root.
class Outage {
public:
    explicit Outage(fs::path file) : m_file(std::move(file)), m_aside(fs::path(m_file) += ".aside")
    {
        fs::rename(m_file, m_aside);
        fs::create_symlink(m_file.filename(), m_file);
    }

    ~Outage()
    {
        fs::remove(m_file);
        fs::rename(m_aside, m_file);
    }

private:
    fs::path m_file;
    fs::path m_aside;
};

std::ptrdiff_t draftsUnder(const fs::path& folder)
{
    return std::ranges::count_if(fs::recursive_directory_iterator(folder), isDraft);
}

} // namespace

class LostWorkTest : public QObject {
    Q_OBJECT

private slots:
    void aReadErrorChangesNothing_data()
    {
        QTest::addColumn<QString>("unreadable");
        QTest::newRow("the newest checkpoint") << "checkpoints/step-00000012.safetensors";
        QTest::newRow("one that may be the best") << "checkpoints/step-00000005.safetensors";
        QTest::newRow("their folder") << "checkpoints";
    }

    void aReadErrorChangesNothing()
    {
        QFETCH(QString, unreadable);
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run"), 12);
        const std::string metrics = readFile(stopped.path() / RunFolder::metricsFile);
        {
            const Outage outage(stopped.path() / unreadable.toStdString());
            QVERIFY_THROWS_EXCEPTION(ReadError, bench.run(resumeRequest(stopped)));
        }
        QCOMPARE(readFile(stopped.path() / RunFolder::metricsFile), metrics);
        const RunFolder resumed = bench.run(resumeRequest(stopped));
        VERIFY_CONTAINS(bench.listener.messages, "Resumed from step 12.");
        QCOMPARE(differenceBetween(bench.run("whole"), resumed), "");
    }

    void theBestOutlastsAChangeOfTheValidationData()
    {
        Bench bench;
        const RunFolder first = bench.run("run", {"training.epochs=1"});
        bench.scratch.write("easy.csv", "x,y,label\n-2.5,0.5,left\n2.5,0.5,right\n");
        const RunFolder second = bench.run(
            resumeRequest(first, {"data.validation=" + (bench.scratch / "easy.csv").string(), "training.epochs=2"}));
        const RunFolder third = bench.run(resumeRequest(second, {"training.epochs=8"}));
        QVERIFY(third.record().best.step > 5);
        QVERIFY(third.checkpoint("5").scores == first.record().best);
    }

    void aForkThatWasKilledAsItStartedIsMadeAgain()
    {
        Bench bench;
        const RunFolder parent = bench.run("parent", {"training.keep_checkpoints=all"});
        const fs::path folder = bench.scratch / "fork";
        claimFolder(folder);
        for (const char* file : {RunFolder::metricsFile, RunFolder::experimentFile})
            fs::copy(parent.path() / file, folder / file);
        fs::copy(parent.checkpoint("15").file, folder / RunFolder::checkpointsFolder);
        bench.scratch.write("fork/.run.json.1.part", "{");

        const RunFolder stopped = stoppedAt(forkRequest(parent, "5", folder), 7);
        QCOMPARE(stopped.checkpoint("last").position.step, 7);
        QCOMPARE(draftsUnder(folder), 0);
        QCOMPARE(differenceBetween(parent, bench.run(resumeRequest(stopped))), "");
    }

    void aFolderThatIsStartingIsNotTaken()
    {
        Bench bench;
        const RunLock starting = claimFolder(bench.scratch / "run");
        VERIFY_CONTAINS(inputErrorOf([&] { bench.run("run"); }), "being written by another run");
    }

    void aResumeRemovesTheDraftsOfAKilledWriter()
    {
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run"), 7);
        for (const char* draft :
             {".run.json.1.part", "orders/.17.1.part", "checkpoints/.step-00000009.safetensors.1.part"})
            bench.scratch.write(std::string("run/") + draft, "half");
        bench.run(resumeRequest(stopped));
        QCOMPARE(draftsUnder(stopped.path()), 0);
    }

    void writingIntoAFolderRemovesOnlyAbandonedDrafts()
    {
        const Scratch scratch;
        for (const char* name : {"old/.model.onnx.1.part", "old/.scratch-1.1.part/x", "old/film.1.part"})
            scratch.write(name, "half");
        fs::rename(scratch / "old", scratch / "new");
        writeFileAtomically(scratch / "new/other", "whole");
        QCOMPARE(draftsUnder(scratch.path()), 0);
        QVERIFY(fs::exists(scratch / "new/film.1.part"));

        const Draft file(scratch / "model.onnx", Draft::Kind::File);
        const data::ScratchFolder folder(scratch.path());
        removeAbandonedDrafts(scratch.path());
        QVERIFY(fs::exists(file.path()) && fs::exists(folder.path()));
    }
};

STRATA_TEST(LostWorkTest)
#include "LostWorkTest.moc"
