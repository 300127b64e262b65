#include "Fixtures.h"
#include "core/Files.h"
#include "core/Random.h"
#include "data/splits/Dealing.h"

#include <fmt/core.h>

#include <fstream>
#include <set>

using namespace strata;
using namespace strata::data;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

const Task pictureTask{{4, 4, 1}, {2}};
const Task pointTask{{1}, {2}};

std::string noisePicture(int number, const char* format = "PNG", int channels = 1)
{
    Random random(number, Purpose::Synthesis);
    std::vector<std::uint8_t> pixels;
    for (int cell = 0; cell < 16; ++cell)
        pixels.insert(pixels.end(), channels, random.below(256));
    return imageBytes(4, 4, pixels, format);
}

void writePictures(const Scratch& scratch, int first, int end)
{
    for (int number = first; number < end; ++number)
        scratch.write(fmt::format("photos/{}/{}.png", number % 2, number), noisePicture(number));
}

/// The samples of a split by what the network is fed, whatever they are called.
std::set<std::vector<float>> samplesOf(const Dataset& dataset, Split split)
{
    const Batch batch = everything(dataset, split);
    const std::int64_t size = elementCount(batch.shape);
    std::set<std::vector<float>> samples;
    for (int sample = 0; sample < batch.samples; ++sample)
        samples.emplace(batch.inputs.begin() + sample * size, batch.inputs.begin() + (sample + 1) * size);
    return samples;
}

template <typename Item>
std::int64_t countShared(const std::set<Item>& one, const std::set<Item>& other)
{
    return std::ranges::count_if(one, [&](const Item& item) { return other.contains(item); });
}

std::set<std::string> foldersOf(const Dataset& dataset, Split split)
{
    std::set<std::string> folders;
    const Subset& subset = dataset.split(split);
    for (std::int64_t at = 0; at < subset.size(); ++at)
        folders.insert(fs::path(dataset.preview(subset, at).name).parent_path().filename());
    return folders;
}

std::vector<Card> randomCards(Random& random, int count, int units)
{
    std::vector<Card> cards(count);
    for (Card& card : cards) {
        card.unit = units > 0 ? Random(random.below(units), Purpose::Split).bits() : random.bits();
        card.label = random.below(1 + random.below(5));
    }
    return cards;
}

Dataset reopen(const Scratch& scratch, const std::string& data, const SplitRecord& record)
{
    return {experimentIn(scratch, data, pictureTask), pictureTask, {}, {.record = record}};
}

} // namespace

class SplitsTest : public QObject {
    Q_OBJECT

private slots:
    void everyClassGivesItsShare()
    {
        for (std::uint64_t seed = 0; seed < 50; ++seed) {
            Random random(seed, Purpose::Split);
            const int folds = random.between(2, 10);
            const std::vector<Card> cards = randomCards(random, random.between(100, 300), 0);
            const Bins drawn = drawFolds(cards, folds);
            const Bins heldOut = holdOut(cards, 0.2);
            std::vector byFold(5, std::vector<int>(folds));
            std::vector bySide(5, std::vector<int>(2));
            for (std::size_t row = 0; row < cards.size(); ++row) {
                ++byFold[cards[row].label][drawn[row]];
                ++bySide[cards[row].label][heldOut[row]];
            }
            for (const auto& counts : byFold)
                QVERIFY(std::ranges::max(counts) - std::ranges::min(counts) <= 1);
            for (const auto& counts : bySide)
                VERIFY_NEAR(counts[1], 0.2 * (counts[0] + counts[1]), 0.5);
        }
    }

    void noGroupStraddlesAndNoSplitIsEmpty()
    {
        for (std::uint64_t seed = 0; seed < 50; ++seed) {
            Random random(seed, Purpose::Split);
            const int groups = random.between(5, 60);
            const std::vector<Card> cards = randomCards(random, 600, groups);
            for (const Bins& bins : {holdOut(cards, 0.1), drawFolds(cards, 5)}) {
                std::map<std::uint64_t, int> binOfUnit;
                for (std::size_t row = 0; row < cards.size(); ++row)
                    QCOMPARE(binOfUnit.emplace(cards[row].unit, bins[row]).first->second, int{bins[row]});
            }
            VERIFY_NEAR(std::ranges::count(holdOut(cards, 0.1), 1), 60, 900.0 / groups);
            const Bins folds = drawFolds(cards, 5);
            QCOMPARE(std::set(folds.begin(), folds.end()).size(), 5U);
        }
    }

    void oneMoreRowMovesFewOthers()
    {
        for (std::uint64_t seed = 0; seed < 50; ++seed) {
            Random random(seed, Purpose::Split);
            const std::vector<Card> more = randomCards(random, 401, 0);
            const std::vector<Card> fewer(more.begin(), more.end() - 1);
            const auto moved = [](const Bins& before, const Bins& after) {
                return std::transform_reduce(before.begin(), before.end(), after.begin(), 0, std::plus<>(),
                                             std::not_equal_to<>());
            };
            QVERIFY(moved(holdOut(fewer, 0.1), holdOut(more, 0.1)) <= 1);
            QVERIFY(moved(drawFolds(fewer, 5), drawFolds(more, 5)) <= 4);
        }
    }

    void namesAndOrderPlayNoPart()
    {
        const Scratch scratch;
        writePictures(scratch, 0, 60);
        std::string manifest = "path,label\n";
        for (int number = 59; number >= 0; --number) {
            scratch.write(fmt::format("other-{}.png", 100 - number), noisePicture(number));
            manifest += fmt::format("other-{}.png,{}\n", 100 - number, number % 2);
        }
        scratch.write("list.csv", manifest);
        QCOMPARE(samplesOf(openData(scratch, R"("train": "list.csv")", pictureTask), Split::Validation),
                 samplesOf(openData(scratch, R"("train": "photos")", pictureTask), Split::Validation));
    }

    void copiesStayInOneSplit()
    {
        const Scratch scratch;
        writePictures(scratch, 0, 100);
        for (int number = 0; number < 100; ++number) {
            scratch.write(fmt::format("photos/{}/{} (1).png", number % 2, number), noisePicture(number));
            scratch.write(fmt::format("photos/{}/{}.bmp", number % 2, number), noisePicture(number, "BMP", 3));
        }
        for (const std::string folds : {"", R"(, "folds": {"count": 5})"}) {
            const Dataset dataset = openData(scratch, R"("train": "photos")" + folds, pictureTask);
            QCOMPARE(dataset.split(Split::Validation).size(), folds.empty() ? 30 : 60);
            QCOMPARE(countShared(samplesOf(dataset, Split::Validation), samplesOf(dataset, Split::Train)), 0);
        }
    }

    void aHugeSourceIsProbedAndItsCopiesStayTogether()
    {
        // 1.2 GB, which are zeros but for each record's number in the first stretch that is probed. 16 come twice.
        constexpr std::int64_t values = 100'000;
        constexpr std::uint32_t originals = 2984;
        const Scratch scratch;
        const fs::path file = scratch.write("huge.bin", "");
        fs::resize_file(file, 3000 * (values + 1) * sizeof(float));
        std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
        for (std::int64_t record = 0; record < 3000; ++record) {
            stream.seekp((record * (values + 1) + values * 618 / 1000) * sizeof(float));
            stream << bytesOf(std::vector{static_cast<float>(record % originals)});
        }
        stream.close();
        const Dataset dataset =
            openData(scratch, R"("train": {"path": "huge.bin", "shape": [100000]}, "validation": 0.5, "scale": "none")",
                     {{values}, {2}});
        const std::vector<std::uint32_t>& heldOut = dataset.split(Split::Validation).rows;
        VERIFY_NEAR(std::ssize(heldOut), 1500, 1);
        for (std::uint32_t copy = originals; copy < 3000; ++copy)
            QCOMPARE(std::ranges::count(heldOut, copy), std::ranges::count(heldOut, copy - originals));
    }

    void subfoldersOfAClassAreGroups_data()
    {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("source");
        QTest::newRow("folder") << "scans/{0}/patient{1}/{2}.png" << "scans";
        QTest::newRow("wrapped") << "scans/{0}/images/patient{1}/{2}.png" << "scans";
        QTest::newRow("manifest") << "scans/{0}/patient{1}/{2}.png" << "list.csv";
    }

    void subfoldersOfAClassAreGroups()
    {
        QFETCH(QString, pattern);
        QFETCH(QString, source);
        const Scratch scratch;
        std::string manifest = "path,label\n";
        for (int number = 0; number < 200; ++number) {
            const char* label = number % 2 == 0 ? "benign" : "malignant";
            const std::string path = fmt::format(fmt::runtime(pattern.toStdString()), label, number / 10, number);
            scratch.write(path, noisePicture(number));
            manifest += fmt::format("{},{}\n", path, label);
        }
        scratch.write("list.csv", manifest);
        const auto patientsInBoth = [&](const Dataset& dataset) {
            std::array<std::set<int>, 2> patients;
            for (const Split split : {Split::Train, Split::Validation}) {
                for (const std::vector<float>& sample : samplesOf(dataset, split)) {
                    for (int number = 0; number < 200; ++number) {
                        Random random(number, Purpose::Synthesis);
                        if (std::ranges::all_of(sample, [&](float value) { return value == random.below(256); }))
                            patients[split == Split::Train].insert(number / 10);
                    }
                }
            }
            return countShared(patients[0], patients[1]);
        };
        const std::string data = fmt::format(R"("train": "{}", "scale": "none")", source.toStdString());
        const Dataset grouped = openData(scratch, data, pictureTask);
        QCOMPARE(grouped.split(Split::Validation).size(), 20);
        QCOMPARE(patientsInBoth(grouped), 0);
        VERIFY_CONTAINS(joined(grouped.notes()), "each of the 20 groups stays in one split");
        QCOMPARE(grouped.resolved().settings.text("group"), "subfolders");
        QVERIFY(patientsInBoth(openData(scratch, data + R"(, "group": false)", pictureTask)) > 5);
    }

    void aFolderThatOnlyWrapsAClassIsNoGroup()
    {
        const Scratch scratch;
        for (int number = 0; number < 40; ++number)
            scratch.write(fmt::format("photos/{0}/all {0}/{1}.png", number % 2, number), noisePicture(number));
        const Dataset dataset = openData(scratch, R"("train": "photos")", pictureTask);
        QCOMPARE(foldersOf(dataset, Split::Validation), (std::set<std::string>{"all 0", "all 1"}));
        QVERIFY(dataset.notes().empty());
    }

    void aColumnOfPatientsIsAGroup()
    {
        const Scratch scratch;
        std::string table = "Patient ID,x,label\n";
        for (int row = 0; row < 200; ++row)
            table += fmt::format("{}{},{},{}\n", row % 2 == 0 ? "P" : "p", row / 10, row, row / 10 % 2);
        scratch.write("visits.csv", table);
        const Dataset dataset = openData(scratch, R"("train": "visits.csv", "scale": "none")", pointTask);
        std::set<int> patients;
        for (const float row : everything(dataset, Split::Validation).inputs)
            patients.insert(static_cast<int>(row) / 10);
        QCOMPARE(dataset.split(Split::Validation).size(), 20);
        QCOMPARE(patients.size(), 2U);
        VERIFY_CONTAINS(joined(dataset.notes()), R"(grouped by the column "Patient ID")");
    }

    void aRecordKeepsItsSplitsAsTheDataGrows()
    {
        for (const std::string data : {R"("train": "photos")", R"("train": "photos", "folds": {"count": 4})"}) {
            const Scratch scratch;
            writePictures(scratch, 0, 100);
            const Dataset first = openData(scratch, data, pictureTask);
            const auto validation = samplesOf(first, Split::Validation);
            const auto test = samplesOf(first, Split::Test);
            QVERIFY(!reopen(scratch, data, first.record()).hasChanged());

            writePictures(scratch, 100, 150);
            const Dataset grown = reopen(scratch, data, *parseSplitRecord(formatSplitRecord(first.record())));
            QVERIFY(grown.hasChanged());
            QCOMPARE(samplesOf(grown, Split::Validation), validation);
            QCOMPARE(samplesOf(grown, Split::Test), test);
            QCOMPARE(grown.split(Split::Train).size(), first.split(Split::Train).size() + 50);
        }
    }

    void anHeirHoldsOutNothingThatWasTrainedOn()
    {
        const Scratch scratch;
        writePictures(scratch, 0, 100);
        const Dataset parent = openData(scratch, R"("train": "photos")", pictureTask);
        const auto trained = samplesOf(parent, Split::Train);
        writePictures(scratch, 100, 200);
        for (const std::string data :
             {R"("train": "photos", "validation": 0.3)", R"("train": "photos", "folds": {"count": 3, "index": 1})"}) {
            const Dataset heir = reopen(scratch, data, parent.record().handedDown());
            QVERIFY(heir.split(Split::Validation).size() >= 25);
            QCOMPARE(countShared(samplesOf(heir, Split::Validation), trained), 0);
            QCOMPARE(countShared(samplesOf(heir, Split::Test), trained), 0);
            QCOMPARE(reopen(scratch, data, heir.record()).fingerprint(), heir.fingerprint());
        }
    }

    void aNamedSplitStaysAndIsToldOf()
    {
        const Scratch scratch;
        writePictures(scratch, 0, 20);
        for (int number = 17; number < 25; ++number)
            scratch.write(fmt::format("more/{}/copy {}.png", number % 2, number), noisePicture(number));
        const Dataset dataset = openData(scratch, R"("train": "photos", "validation": "more")", pictureTask);
        QCOMPARE(describeOverlap(dataset.split(Split::Validation)),
                 "Of the 8 samples in the validation split, 3 were also trained on, which flatters its scores.");
    }

    void aFileReplacedByOneOfTheSameSizeIsNoticed()
    {
        const Scratch scratch;
        for (int number = 0; number < 20; ++number)
            scratch.write(fmt::format("photos/{}/{}.bmp", number % 2, number), noisePicture(number, "BMP"));
        const Dataset before = openData(scratch, R"("train": "photos")", pictureTask);
        scratch.write("photos/0/4.bmp", noisePicture(99, "BMP"));
        const Dataset after = reopen(scratch, R"("train": "photos")", before.record());
        QVERIFY(after.hasChanged() && after.fingerprint() != before.fingerprint());
    }

    void aDamagedRecordIsRefused()
    {
        const std::string bytes = formatSplitRecord({.inherited = {1, 2, 3}});
        QCOMPARE(parseSplitRecord(bytes)->inherited, (SplitRecord::Keys{1, 2, 3}));
        for (std::size_t at = 0; at < bytes.size(); ++at) {
            std::string damaged = bytes;
            damaged[at] ^= 0x40;
            QVERIFY(!parseSplitRecord(damaged) && !parseSplitRecord(bytes.substr(0, at)));
        }
    }
};

STRATA_TEST(SplitsTest)
#include "SplitsTest.moc"
