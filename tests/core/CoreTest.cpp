#include "core/Files.h"
#include "core/Random.h"
#include "core/Text.h"
#include "support/Support.h"

#include <algorithm>
#include <numeric>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

class CoreTest : public QObject {
    Q_OBJECT

private slots:
    void numbersReadWell()
    {
        QCOMPARE(formatCount(857898), "857,898");
        QCOMPARE(formatCount(-100), "-100");
        QCOMPARE(formatCount(-1000), "-1,000");
        QCOMPARE(formatCompact(11'468'800), "11.5 M");
        QCOMPARE(formatCompact(999'900), "1 M");
        QCOMPARE(formatBytes(96 << 20), "96 MiB");
        QCOMPARE(formatDuration(250), "4 min 10 s");
        QCOMPARE(counted(2, "class", "classes"), "2 classes");
    }

    void suggestsTheNearestWord()
    {
        QCOMPARE(suggestion("filtres", {"kernel", "filters"}), "Did you mean \"filters\"?");
        QCOMPARE(suggestion("Kernel_Size", {"kernel", "filters"}), "Did you mean \"kernel\"?");
        VERIFY_CONTAINS(suggestion("activation", {"kernel", "filters"}), "kernel, filters");
    }

    void randomStreamsDependOnEveryArgument()
    {
        const auto first = Random(1, Purpose::Order, 2, 3).bits();
        QCOMPARE(Random(1, Purpose::Order, 2, 3).bits(), first);
        QVERIFY(Random(2, Purpose::Order, 2, 3).bits() != first);
        QVERIFY(Random(1, Purpose::Split, 2, 3).bits() != first);
        QVERIFY(Random(1, Purpose::Order, 3, 2).bits() != first);
    }

    void normalNumbersHaveUnitVariance()
    {
        Random random(1, Purpose::Weights);
        std::vector<double> values(100'000);
        std::ranges::generate(values, [&] { return random.normal(); });
        VERIFY_NEAR(std::reduce(values.begin(), values.end()) / 1e5, 0, 0.02);
        VERIFY_NEAR(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / 1e5, 1, 0.02);
    }

    void writingKeepsLinksAndPermissions()
    {
        const Scratch scratch;
        const fs::path file = scratch.write("a.json", "old");
        fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
        fs::create_symlink(file, scratch / "link.json");
        writeFileAtomically(scratch / "link.json", "new");
        QCOMPARE(readFile(file), "new");
        QCOMPARE(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 2);
    }

    void readingNamesTheFileAndTheCause()
    {
        const Scratch scratch;
        VERIFY_CONTAINS(inputErrorOf([&] { readFile(scratch / "absent"); }), "absent does not exist");
        VERIFY_CONTAINS(inputErrorOf([&] { readFile(scratch.path()); }), "is a folder");
        VERIFY_CONTAINS(inputErrorOf([&] { readFile(scratch.write("big", "12345"), 4); }), "larger than 4 B");
    }
};

STRATA_TEST(CoreTest)
#include "CoreTest.moc"
