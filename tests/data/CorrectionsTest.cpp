#include "Fixtures.h"
#include "core/Files.h"
#include "data/Original.h"
#include "exchange/ModelMetadata.h"
#include "tasks/Catalogue.h"

#include <fmt/core.h>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

const Task twoClasses{{2, 2, 1}, {2}, &taskWithLoss("cross_entropy")};

Experiment greyPictures(const Scratch& scratch)
{
    for (int number = 0; number < 20; ++number)
        scratch.write(fmt::format("set/{}/{:02}.png", number < 10 ? "ants" : "bees", number), flatImage(2, 2, number));
    return experimentIn(scratch, R"("train": "set", "validation": 0.2)", twoClasses);
}

} // namespace

class CorrectionsTest : public QObject {
    Q_OBJECT

private slots:
    void theyFollowASampleAndMoveNoSplit()
    {
        const Scratch scratch;
        Experiment experiment = greyPictures(scratch);
        const Dataset before(experiment, twoClasses);
        const std::uint32_t held = before.split(Split::Validation).rows.front();
        Correction relabelled = before.correctionOf(held);
        relabelled.label = "bees";
        Correction excluded = before.correctionOf(before.split(Split::Train).rows.back());
        excluded.isExcluded = true;
        experiment.data.corrections = {relabelled, excluded};

        const Dataset after(experiment, twoClasses);
        QCOMPARE(before.labelOf(held), "ants");
        QCOMPARE(after.labelOf(held), "bees");
        QCOMPARE(after.correctionOf(held), relabelled);
        QCOMPARE(after.split(Split::Validation).rows, before.split(Split::Validation).rows);
        QCOMPARE(after.split(Split::Train).size(), before.split(Split::Train).size() - 1);
        QVERIFY(after.fingerprint() != before.fingerprint());

        fs::rename(before.fileOf(held), scratch / "set/ants/zz.png");
        QCOMPARE(Dataset(experiment, twoClasses).labelOf(9), "bees");
        fs::rename(scratch / "set/ants/zz.png", scratch / "set/bees/zz.png");
        VERIFY_CONTAINS(joined(Dataset(experiment, twoClasses).warnings()), "Corrections do not apply");
    }

    void aRowKeepsItsCorrectionWhicheverColumnsAreUsed()
    {
        const Scratch scratch;
        scratch.write("t.csv", "a,b,label\n1,5,x\n2,6,y\n3,7,x\n4,8,y\n");
        Experiment experiment =
            experimentIn(scratch, R"("train": "t.csv", "validation": 0)", {{2}, {2}, twoClasses.type});
        Correction excluded = Dataset(experiment, Task{{2}, {2}, twoClasses.type}).correctionOf(2);
        excluded.isExcluded = true;
        experiment.data.corrections = {excluded};
        experiment.data.train.options.set("feature_columns", std::vector<std::string>{"b"});
        const Dataset narrowed(experiment, Task{{1}, {2}, twoClasses.type});
        QCOMPARE(narrowed.split(Split::Train).rows, (std::vector<std::uint32_t>{0, 1, 3}));
    }

    void anAdditionThatTheDataHasAlreadyDoesNotCount()
    {
        const Scratch scratch;
        Experiment experiment = greyPictures(scratch);
        scratch.write("copy.png", flatImage(2, 2, 3));
        scratch.write("new.png", flatImage(2, 2, 99));
        for (const char* file : {"copy.png", "new.png"})
            experiment.data.corrections.push_back({.sample = file, .label = "bees", .isAdded = true});
        const Dataset dataset(experiment, twoClasses);
        QCOMPARE(dataset.split(Split::Train).size(), 17);
        VERIFY_CONTAINS(joined(dataset.notes()), "1 correction applies.");
    }

    void theyLieBesideTheExperimentAndInNoExport()
    {
        const Scratch scratch;
        Experiment experiment = greyPictures(scratch);
        Correction correction = Dataset(experiment, twoClasses).correctionOf(3);
        correction.label = "bees";
        correct(experiment.data.corrections, correction);
        saveExperiment(experiment, scratch / "e.json");
        VERIFY_CONTAINS(readFile(scratch / "e.json"), R"("corrections": "e.corrections.json")");
        VERIFY_CONTAINS(readFile(scratch / "e.corrections.json"),
                        R"({"sample": "ants/03.png", "was": "ants", "label": "bees")");
        QCOMPARE(loadExperiment(scratch / "e.json").data.corrections, experiment.data.corrections);
        QCOMPARE(parseExperiment(formatExperiment(experiment), {}).data.corrections, experiment.data.corrections);
        QVERIFY(metadataOf(experiment, 0).at(experimentKey).find("03.png") == std::string::npos);

        correction.label = "ants";
        correct(experiment.data.corrections, correction);
        QVERIFY(experiment.data.corrections.empty());
    }

    void aCorrectedMaskHasTheValuesOfTheOthers()
    {
        const Scratch scratch;
        for (const int number : {0, 1}) {
            scratch.write(fmt::format("set/images/{}.png", number), flatImage(2, 2, number));
            scratch.write(fmt::format("set/masks/{}.png", number), imageBytes(2, 2, {0, 255, 0, 7}));
        }
        const Task task{{2, 2, 1}, {2, 2, 2}, &taskWithLoss("cross_entropy").forOutput({2, 2, 2})};
        Experiment experiment = experimentIn(scratch, R"("train": "set", "validation": 0, "ignore": 7)", task);
        const Dataset before(experiment, task);
        const std::vector<PixelClass> drawn{1, ignoredPixel, 1, 0};
        before.readOriginal(1).writeMask(scratch / "drawn.png", drawn, before.resolved());
        experiment.data.corrections = {before.correctionOf(1)};
        experiment.data.corrections.front().mask = "drawn.png";

        const Dataset after(experiment, task);
        QCOMPARE(after.readOriginal(1).mask, drawn);
        QCOMPARE(after.readOriginal(0).mask, before.readOriginal(1).mask);
    }
};

STRATA_TEST(CorrectionsTest)
#include "CorrectionsTest.moc"
