#include "runs/RunFollower.h"

#include "core/Files.h"
#include "core/Random.h"
#include "runs/store/RunFolder.h"
#include "runs/store/RunJson.h"
#include "runs/store/RunLock.h"
#include "support/Support.h"

#include <fstream>

using namespace strata;

namespace {

/// A run that the test writes byte by byte.
class Written {
public:
    Written()
    {
        m_scratch.write("run.json", formatRunRecord({.started = 1, .plannedSteps = 100}));
        m_scratch.write("experiment.json", R"({"format": 1, "model": {"input": [2], "layers": []}})");
        m_scratch.write("metrics.csv", metricsHeader);
        m_scratch.write("messages.jsonl", "");
    }

    std::filesystem::path path() const { return m_scratch.path(); }
    void append(const char* file, std::string_view bytes) const
    {
        std::ofstream(m_scratch / file, std::ios::app) << bytes;
    }
    void replaceRows(const std::string& rows) const
    {
        m_scratch.write("metrics.csv", std::string(metricsHeader) + rows);
    }

private:
    test::Scratch m_scratch;
};

std::string rows(int first, int last, double secondsPerStep = 1)
{
    std::string text;
    for (int step = first; step <= last; ++step)
        appendMetricsRow(text, {"train/loss", {.step = step, .seconds = step * secondsPerStep, .value = 0.125}});
    return text;
}

std::vector<std::int64_t> stepsOf(const RunNews& news)
{
    std::vector<std::int64_t> steps;
    for (const auto& [metric, points] : news.history.curves)
        std::ranges::transform(points, std::back_inserter(steps), &MetricPoint::step);
    return steps;
}

} // namespace

class RunFollowerTest : public QObject {
    Q_OBJECT

private slots:
    void everyRowComesOnceWhereverTheWriterPauses()
    {
        const Written run;
        RunFollower follower(run.path());
        QVERIFY(follower.poll().experiment);
        const std::string text = rows(1, 200);
        Random random(1, Purpose::Synthesis);
        std::int64_t last = 0;
        for (std::size_t at = 0; at < text.size();) {
            const auto bytes = static_cast<std::size_t>(random.uniform(0, 90));
            run.append("metrics.csv", text.substr(std::exchange(at, at + bytes), bytes));
            RunNews news = follower.poll();
            QVERIFY(!news.experiment);
            for (const MetricPoint& point : news.history.curves["train/loss"]) {
                QCOMPARE(point.step, ++last);
                QCOMPARE(point.value, 0.125);
            }
        }
        QCOMPARE(last, 200);
    }

    void aRunThatWasCutBackIsGivenAfreshEvenIfItHasGrownPastTheCut()
    {
        const Written run;
        RunFollower follower(run.path());
        run.replaceRows(rows(1, 50));
        follower.poll();

        run.replaceRows(rows(1, 30) + rows(31, 60, 1.01));
        RunNews news = follower.poll();
        QVERIFY(news.experiment);
        QCOMPARE(stepsOf(news).size(), 60U);

        run.replaceRows(rows(1, 2));
        news = follower.poll();
        QVERIFY(news.experiment);
        QCOMPARE(stepsOf(news), (std::vector<std::int64_t>{1, 2}));
    }

    void bytesThatASharedDiskHasNotBroughtYetAreWaitedFor()
    {
        const Written run;
        RunFollower follower(run.path());
        run.replaceRows(rows(1, 1) + std::string(rows(2, 2).size(), '\0') + rows(3, 3));
        QCOMPARE(stepsOf(follower.poll()), std::vector<std::int64_t>{1});
        run.replaceRows(rows(1, 3));
        QCOMPARE(stepsOf(follower.poll()), (std::vector<std::int64_t>{2, 3}));
    }

    void damageIsNamedByItsLineAndLosesNothing()
    {
        const Written run;
        RunFollower follower(run.path());
        run.replaceRows(rows(1, 2));
        follower.poll();
        run.append("messages.jsonl", "{\n" + formatMessage({.step = 3, .text = "Hello."}) + "{\"st");
        run.append("metrics.csv", "nonsense\n");
        VERIFY_CONTAINS(test::inputErrorOf([&] { follower.poll(); }), "metrics.csv, line 4");

        run.replaceRows(rows(1, 3));
        const RunNews news = follower.poll();
        QCOMPARE(stepsOf(news), std::vector<std::int64_t>{3});
        QCOMPARE(news.history.messages.size(), 2U);
        VERIFY_CONTAINS(news.history.messages[0].text, "messages.jsonl, line 1");
        QCOMPARE(news.history.messages[1].text, "Hello.");
    }

    void aRunIsDeadWithoutItsLockUnlessItGoesOnGrowing()
    {
        const Written run;
        RunFollower follower(run.path());
        auto lock = std::make_unique<RunLock>(run.path());
        QCOMPARE(follower.poll().record.state, RunState::Running);
        run.append("metrics.csv", rows(1, 1));
        lock.reset();
        QCOMPARE(follower.poll().record.failure, processDiedFailure);
        QCOMPARE(follower.poll().record.failure, processDiedFailure);
        run.append("metrics.csv", rows(2, 2));
        QCOMPARE(follower.poll().record.state, RunState::Running);
    }
};

STRATA_TEST(RunFollowerTest)
#include "RunFollowerTest.moc"
