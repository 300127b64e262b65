#include "cpu/threads/Team.h"
#include "cpu/Threads.h"
#include "support/Support.h"

#include <dnnl.hpp>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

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

auto threadsOfProcess()
{
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

} // namespace

class TeamTest : public QObject {
    Q_OBJECT

private slots:
    /// First, while no thread has come or gone.
    void oneDnnWorksOnTheTeamAndStartsNoThreadsOfItsOwn()
    {
        constexpr int side = 512;
        const std::vector<float> ones(side * side, 1);
        std::vector<float> result(ones.size());
        const auto multiply = [&] {
            dnnl::sgemm('N', 'N', side, side, side, 1, ones.data(), side, ones.data(), side, 0, result.data(), side);
        };
        const auto before = threadsOfProcess();
        startThreads(3);
        forEachShare(1, [&](Index) { multiply(); });
        QCOMPARE(threadsOfProcess(), before);
        result.assign(result.size(), 0);
        multiply();
        QCOMPARE(threadsOfProcess(), before + 2);
        QCOMPARE(std::ranges::count(result, side), side * side);
        Team::own().run(3, [](int) {});
        QCOMPARE(threadsOfProcess(), before + 2);
    }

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

    void everyShareIsDoneOnceInItsOwnSeat()
    {
        constexpr int jobs = 2000;
        Team team;
        std::vector<int> visits(7);
        for (int job = 0; job < jobs; ++job)
            team.run(7, [&](int share) { visits[share] += Team::seat().share == share && Team::seat().shares == 7; });
        QCOMPARE(visits, std::vector<int>(7, jobs));
        QVERIFY(!Team::seat().team);
    }

    void sharesCanWaitForEachOther()
    {
        constexpr int rounds = 20;
        Team team;
        std::vector<int> reached(5);
        std::vector<int> seen(5);
        team.run(5, [&](int share) {
            for (int round = 0; round < rounds; ++round) {
                reached[share] = round;
                team.barrier();
                seen[share] += static_cast<int>(std::ranges::count(reached, round));
                team.barrier();
            }
        });
        QCOMPARE(seen, std::vector<int>(5, 5 * rounds));
    }

    void aHelpersExceptionReachesTheLeader()
    {
        Team team;
        const auto failInHelper = [&](int share) {
            team.barrier();
            if (share == 1)
                throw std::length_error("too long");
        };
        QVERIFY_THROWS_EXCEPTION(std::length_error, team.run(2, failInHelper));
        QVERIFY_THROWS_NO_EXCEPTION(team.run(2, [](int) {}));
    }
};

STRATA_TEST(TeamTest)
#include "TeamTest.moc"
