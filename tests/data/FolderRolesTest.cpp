#include "Fixtures.h"

using namespace strata;
using namespace strata::test;

namespace {

using Names = std::vector<std::string>;

/// Each file is one pixel, whose grey is its number from 1.
Dataset openLayout(const Names& files, const std::string& manifest = {}, const std::string& more = {})
{
    static const Scratch scratch;
    std::filesystem::remove_all(scratch / "d");
    for (int grey = 1; const std::string& file : files)
        scratch.write("d/" + file, flatImage(1, 1, grey++));
    if (!manifest.empty())
        scratch.write("d/labels.csv", manifest);
    return openData(scratch, R"("train": "d", "validation": 0, "scale": "none")" + more, {{1, 1, 1}, {2}});
}

} // namespace

class FolderRolesTest : public QObject {
    Q_OBJECT

private slots:
    void thePartsOfADataSetAreNoClasses()
    {
        for (const Names& files : std::vector<Names>{{"train/a.png", "test/b.png"},
                                                     {"Training/a.png", "val/b.png"},
                                                     {"train_images/a.png", "test_images/b.png"},
                                                     {"train2017/a.png", "val2017/b.png"},
                                                     {"images/a.png", "masks/a.png"},
                                                     {"imagesTr/a.png", "labelsTr/a.png"},
                                                     {"JPEGImages/a.png", "Annotations/a.png"},
                                                     {"images/train/a.png", "labels/train/a.png"},
                                                     {"train/images/a.png", "train/masks/a.png"},
                                                     {"images/cat/a.png", "images/dog/b.png"}})
            VERIFY_CONTAINS(inputErrorOf([&] { openLayout(files); }), "not classes");
    }

    void classesMayHaveSuchWordsInTheirNames()
    {
        for (const Names& classes : std::vector<Names>{
                 {"car", "train"}, {"mask", "no_mask"}, {"cat_images", "dog_images"}, {"control", "test"}})
            QCOMPARE(openLayout({classes[0] + "/a.png", classes[1] + "/b.png"}).resolved().classes, classes);
        QCOMPARE(everything(openLayout({"train/a.png", "test/b.png"}, "", R"(, "classes": ["train", "test"])")).classes,
                 (std::vector{0, 1}));
    }

    void splitsMayHaveLongerNames()
    {
        const Dataset dataset = openLayout({"training_set/cat/a.png", "training_set/dog/b.png", "test_set/cat/c.png"});
        QCOMPARE(dataset.resolved().classes, (Names{"cat", "dog"}));
        QCOMPARE(everything(dataset, Split::Test).inputs, std::vector{3.0F});
    }

    void eachSplitsManifestFindsItsFolder()
    {
        const Scratch scratch;
        scratch.write("d/train/1.png", flatImage(1, 1, 1));
        scratch.write("d/test_images/1.png", flatImage(1, 1, 2));
        scratch.write("d/train.csv", "file,label\n1.png,cat\n");
        scratch.write("d/test.csv", "file,label\n1.png,dog\n");
        const Dataset dataset =
            openData(scratch, R"("train": "d", "validation": 0, "scale": "none")", {{1, 1, 1}, {2}});
        QCOMPARE(everything(dataset).inputs, std::vector{1.0F});
        QCOMPARE(everything(dataset, Split::Test).inputs, std::vector{2.0F});
    }

    void aManifestLabelsFlatFolders()
    {
        for (const char* manifest : {"file,label\ntrain/a.png,cat\ntrain/b.png,dog\ntest/c.png,dog\n",
                                     "file,label\na.png,cat\nb.png,dog\nc.png,dog\n",
                                     "file,label,split\na.png,cat,train\nb.png,dog,train\nc.png,dog,test\n"}) {
            const Dataset dataset = openLayout({"train/a.png", "train/b.png", "test/c.png"}, manifest);
            QCOMPARE(dataset.resolved().classes, (Names{"cat", "dog"}));
            QCOMPARE(everything(dataset).inputs, (std::vector{1.0F, 2.0F}));
            QCOMPARE(everything(dataset, Split::Test).inputs, std::vector{3.0F});
        }
        QCOMPARE(everything(openLayout({"masks/a.png", "images/a.png"}, "file,label\na.png,cat\n")).inputs,
                 std::vector{2.0F});
        VERIFY_CONTAINS(inputErrorOf([] { openLayout({"train/a.png", "test/a.png"}, "file,label\na.png,cat\n"); }),
                        "in another folder too");
    }
};

STRATA_TEST(FolderRolesTest)
#include "FolderRolesTest.moc"
