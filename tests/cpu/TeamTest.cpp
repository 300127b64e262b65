#include "cpu/threads/Team.h"
#include "cpu/Threads.h"
#include "support/Support.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <thread>

using namespace strata::cpu;

namespace {

constexpr Load calm{.elapsed = 1, .queued = 0.05};

Load shortOf(double cores)
{
    return {.elapsed = 2, .queued = 2 * cores};
}

/// The calm reviews that pass until every thread is back.
int restOf(Headcount& headcount)
{
    int reviews = 0;
    for (; headcount.active() < headcount.size() && reviews < 1000; ++reviews)
        headcount.review(calm);
    return reviews;
}

} // namespace

class TeamTest : public QObject {
    Q_OBJECT

private slots:
    void anIdleMachineKeepsEveryThread()
    {
        Headcount headcount(2);
        for (const Load& load : {calm, shortOf(0.2), Load{.elapsed = 1, .queued = 0.7, .used = 1.95}}) {
            headcount.review(load);
            QCOMPARE(headcount.active(), 2);
        }
    }

    void aBusyLoaderDoesNotHideAnotherProgram()
    {
        Headcount headcount(2);
        headcount.review({.elapsed = 1, .queued = 0.7, .used = 1.4});
        QCOMPARE(headcount.active(), 1);
    }

    void asManyThreadsRestAsHadNoCore()
    {
        const auto activeAfter = [](int size, double shortage) {
            Headcount headcount(size);
            headcount.review(shortOf(shortage));
            return headcount.active();
        };
        QCOMPARE(activeAfter(2, 0.5), 1);
        QCOMPARE(activeAfter(2, 1.9), 1);
        QCOMPARE(activeAfter(16, 0.5), 15);
        QCOMPARE(activeAfter(16, 4), 12);
        QCOMPARE(activeAfter(1, 0.9), 1);
    }

    void restsGrowWhileTheMachineIsBusyAndShrinkAfterwards()
    {
        Headcount headcount(2);
        for (const int expected : {1, 2, 4, 8, 16, 32, 32}) {
            headcount.review(shortOf(1));
            QCOMPARE(restOf(headcount), expected);
        }
        for (int review = 0; review < 5; ++review)
            headcount.review(calm);
        headcount.review(shortOf(1));
        QCOMPARE(restOf(headcount), 1);
    }

    void aRestEndsEvenIfTheLastThreadIsShortOfTime()
    {
        Headcount headcount(2);
        headcount.review(shortOf(1.5));
        headcount.review(shortOf(0.7));
        QCOMPARE(headcount.active(), 2);
    }

    void everyShareIsDoneOnceAndOnOneThread()
    {
        constexpr int jobs = 2000;
        Team team;
        team.resize(7);
        std::vector<int> visits(7);
        for (int job = 0; job < jobs; ++job)
            team.run(7, [&](int share) { visits[share] += team.size(); });
        QCOMPARE(visits, std::vector<int>(7, jobs));
        QCOMPARE(team.size(), 7);
    }

    void aHelpersExceptionReachesTheLeader()
    {
        Team team;
        std::atomic<bool> helperHasBegun = false;
        const auto failInHelper = [&](int share) {
            if (share == 1) {
                helperHasBegun = true;
                throw std::length_error("too long");
            }
            while (!helperHasBegun)
                std::this_thread::yield();
        };
        QVERIFY_THROWS_EXCEPTION(std::length_error, team.run(2, failInHelper));
        QVERIFY_THROWS_NO_EXCEPTION(team.run(2, [](int) {}));
    }

    void smallOperationsTakeFewThreads()
    {
        startThreads(2);
        QCOMPARE(Pieces(1000, 1).threads(), 1);
        QCOMPARE(Pieces(20'000, 1).threads(), 2);
        startThreads(64);
        QCOMPARE(Pieces(20'000, 1).threads(), 1);
        QCOMPARE(Pieces(100'000, 1).threads(), 24);
        QCOMPARE(Pieces(10, 1'000'000).threads(), 10);
        QCOMPARE(Pieces(10'000'000, 1).threads(), 64);
    }

    void othersTakeOverFromAThreadThatIsHeldUp()
    {
        constexpr Index items = 1000;
        startThreads(4);
        std::vector<int> visits(items);
        std::atomic<Index> done = 0;
        bool restWasDone = false;
        Pieces(items, 1'000'000).forEach([&](Index, Index begin, Index end) {
            if (begin == 0) {
                const QDeadlineTimer patience(20'000);
                while (done < items - end && !patience.hasExpired())
                    std::this_thread::yield();
                restWasDone = done == items - end && end < items / 10;
            }
            std::for_each(visits.begin() + begin, visits.begin() + end, [](int& count) { ++count; });
            done += end - begin;
        });
        QVERIFY(restWasDone);
        QCOMPARE(std::ranges::count(visits, 1), items);
    }
};

STRATA_TEST(TeamTest)
#include "TeamTest.moc"
