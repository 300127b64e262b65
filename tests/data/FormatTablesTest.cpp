#include "data/formats/SampleFile.h"
#include "data/sources/SourceFormats.h"
#include "experiment/Data.h"
#include "support/Support.h"

#include <set>

using namespace strata;
using namespace strata::data;

class FormatTablesTest : public QObject {
    Q_OBJECT

private slots:
    void theSourceSchemaHasJustWhatTheFormatsRead()
    {
        std::set<std::string> names{"auto"};
        std::set<std::string> read{"format"};
        for (const SourceFormat& format : sourceFormats()) {
            names.emplace(format.name);
            read.insert(format.options.begin(), format.options.end());
        }
        for (const std::string& key : sourceKeys("synthetic"))
            read.insert(key);

        const std::vector<std::string>& choices = sourceSchema().find("format")->choices;
        QCOMPARE(names, std::set(choices.begin(), choices.end()));
        std::set<std::string> keys;
        for (const Setting& setting : sourceSchema().settings)
            keys.insert(setting.key);
        QCOMPARE(read, keys);
    }

    void endingsAndMessagesFollowTheSampleFormats()
    {
        const test::Scratch scratch;
        const std::string refusal = test::inputErrorOf([&] { readSampleFile(scratch.write("a.png", "words")); });
        for (const SampleFormat& format : sampleFormats()) {
            VERIFY_CONTAINS(refusal, format.title);
            for (const std::string_view ending : format.endings)
                QVERIFY(hasSampleEnding("a rather long name" + std::string(ending)));
        }
        QVERIFY(hasSampleEnding("SCAN.NII.GZ"));
        QVERIFY(!hasSampleEnding("scan.gz"));
    }
};

STRATA_TEST(FormatTablesTest)
#include "FormatTablesTest.moc"
