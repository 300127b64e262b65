#include "core/Places.h"

#include "support/Support.h"

using namespace strata;
namespace fs = std::filesystem;

class PlacesTest : public QObject {
    Q_OBJECT

private slots:
    void aBundledDatasetStandsInForDebians()
    {
        const fs::path bundled = installedFile("share/datasets/made-up");
        fs::remove(bundled);
        QCOMPARE(orBundledDataset("/usr/share/datasets/made-up").string(), "/usr/share/datasets/made-up");
        fs::create_directories(bundled);
        QCOMPARE(orBundledDataset("/usr/share/datasets/made-up").string(), bundled.string());
        QCOMPARE(orBundledDataset("/srv/share/datasets/made-up").string(), "/srv/share/datasets/made-up");
        fs::remove(bundled);
    }

    void aRelativeXdgFolderCountsAsNone()
    {
        qputenv("HOME", "/home/a b");
        qputenv("XDG_DATA_HOME", "data");
        qputenv("XDG_CACHE_HOME", "/cache");
        QCOMPARE(userDataFolder().string(), "/home/a b/.local/share/strata");
        QCOMPARE(userCacheFolder().string(), "/cache/strata");
    }
};

STRATA_TEST(PlacesTest)
#include "PlacesTest.moc"
