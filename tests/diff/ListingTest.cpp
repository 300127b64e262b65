#include "diff/Listing.h"

#include "Listings.h"
#include "support/MadeUp.h"
#include "support/Support.h"

using namespace strata;
using namespace strata::test;

namespace {

Plan smallNetwork(const QString& from = {}, const QString& to = {})
{
    return analyse(experimentOf("[28, 28, 1]", QString(listings::layers).replace(from, to).toStdString()).model);
}

std::string told(const Diff& diff)
{
    std::string lines;
    for (const DiffRow& row : diff.rows)
        lines += row.change == DiffRow::Change::Same ? "" : row.sentence() + "\n";
    return lines;
}

std::string errorOf(const char* listing, const QString& from, const QString& to)
{
    return inputErrorOf([&] { readListing(QString(listing).replace(from, to).toStdString()); });
}

} // namespace

class ListingTest : public QObject {
    Q_OBJECT

    static void addListings()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("format");
        QTest::addColumn<int>("extra");
        QTest::newRow("Keras 2") << listings::keras2 << "Keras summary" << 0;
        QTest::newRow("Keras 2, cut") << listings::keras2Cut << "Keras summary" << 0;
        QTest::newRow("Keras 2, from a browser")
            << QString(listings::keras2).replace("  ", " \u00a0").replace("\n", "\r\n") << "Keras summary" << 0;
        QTest::newRow("Keras 3") << listings::keras3 << "Keras summary" << 127'190;
        QTest::newRow("torchinfo") << listings::torchinfo << "torchinfo summary" << 0;
        QTest::newRow("torchsummary") << listings::torchsummary << "torchsummary table" << 0;
        QTest::newRow("tf.Variable") << listings::tensorFlow << "TensorFlow variable list" << 21;
        QTest::newRow("slim") << listings::slim << "TensorFlow variable list" << 1;
        QTest::newRow("checkpoint") << listings::checkpoint << "TensorFlow variable list" << 0;
        QTest::newRow("TensorLayer") << listings::tensorLayer << "TensorLayer listing" << 33;
    }

private slots:
    void agreesWithItsModel_data() { addListings(); }

    void agreesWithItsModel()
    {
        QFETCH(QString, text);
        const Listing listing = readListing(text.toStdString());
        QTEST(QString::fromStdString(listing.format), "format");
        QCOMPARE(listing.layers.size(), 3);
        QVERIFY(std::ranges::count(listing.layers, LayerFamily::Normalisation, &ListedLayer::family) == 1);
        const Diff found = diff(smallNetwork(), listing);
        QTEST(static_cast<int>(found.difference()), "extra");
        VERIFY_CONTAINS(found.summary + told(found), "Every layer agrees.");
    }

    void damageIsRefusedOrAddsUp_data() { addListings(); }

    void damageIsRefusedOrAddsUp()
    {
        QFETCH(QString, text);
        const Plan plan = smallNetwork();
        Random random(1, Purpose::Synthesis);
        for (int round = 0; round < 40; ++round) {
            std::string damaged = text.toStdString();
            damaged.erase(random.below(damaged.size()), random.below(30));
            inputErrorOf([&] {
                const Diff found = diff(plan, readListing(damaged));
                std::int64_t sum = 0;
                for (const DiffRow& row : found.rows)
                    sum += row.difference();
                QCOMPARE(sum, found.difference());
            });
        }
    }

    void explainsWhatIsNoWeight()
    {
        const Diff found = diff(smallNetwork(), readListing(listings::tensorLayer));
        VERIFY_CONTAINS(found.summary, "in 9 tensors where the model has 7. 33 of its values are not weights.");
        VERIFY_CONTAINS(told(found), "moving_mean/local_step: +33, because these 2 tensors are bookkeeping for the "
                                     "moving average, not weights");
        const Diff trained = diff(smallNetwork(), readListing(listings::tensorFlow));
        VERIFY_CONTAINS(told(trained), "+11, because these 2 tensors are optimizer state");
        VERIFY_CONTAINS(told(trained), "+10, because this is a moving average of the weights");
    }

    void explainsDifferences()
    {
        const auto against = [](const char* listing, const QString& from, const QString& to) {
            return told(diff(smallNetwork(from, to), readListing(listing)));
        };
        VERIFY_CONTAINS(against(listings::slim, "5", "3"), "its kernel is 5×5×1×32 in the listing but 3×3×1×32 in");
        VERIFY_CONTAINS(against(listings::slim, "false", "true"), "-32, because the listing lacks its bias");
        VERIFY_CONTAINS(against(listings::keras3, "false", "true"), "-32, because only the model gives it a bias");
        VERIFY_CONTAINS(against(listings::keras2, "5", "3"), "each output has 25 weights in the listing but 9 in");
        VERIFY_CONTAINS(against(listings::torchinfo, "32", "16"), "it has 32 outputs in the listing but 16 in");
        VERIFY_CONTAINS(against(listings::keras2, "batch_norm", "tanh"), "+128, because only the listing has this");
        VERIFY_CONTAINS(against(listings::keras2, "relu", "prelu"), "prelu: -32, because only the model has this");
    }

    void joinsTheDirectionsOfAnLstm()
    {
        const Plan plan = analyse(experimentOf("[9, 3]", listings::bothWaysLayers).model);
        VERIFY_CONTAINS(diff(plan, readListing(listings::bothWays)).summary, "Every layer agrees.");
    }

    void refusesWhatItCannotTrust()
    {
        VERIFY_CONTAINS(inputErrorOf([] { readListing("Epoch 1: loss 0.3"); }), "no listing that Strata can read");
        VERIFY_CONTAINS(inputErrorOf([] { readListing(std::string(1'000'000, '(')); }), "no listing");
        VERIFY_CONTAINS(errorOf(listings::keras2, "62730", "?"), "The lines above add up to 928");
        VERIFY_CONTAINS(errorOf(listings::keras2, "Total", "All"), "a part of it may be missing");
        VERIFY_CONTAINS(errorOf(listings::keras2, "Trainable", listings::keras2), "A second summary");
        VERIFY_CONTAINS(errorOf(listings::keras3, "62,730", "62,7…"), "Line 14");
        VERIFY_CONTAINS(errorOf(listings::keras3, "62,730", "0 (unbuilt)"), "no weights yet");
        VERIFY_CONTAINS(errorOf(listings::torchinfo, "Param #", "Kernel"), "no column");
        VERIFY_CONTAINS(errorOf(listings::tensorLayer, "(10,)", "(?,)"), "is not a count");
        VERIFY_CONTAINS(errorOf(listings::tensorLayer, "(10,)", ""), "Line 10");
        for (const char* variables : {listings::tensorLayer, listings::bothWays})
            VERIFY_CONTAINS(errorOf(variables, "\n", " "), "run together");
        VERIFY_CONTAINS(errorOf(listings::tensorLayer, "gamma", "beta"), "listed twice");
        VERIFY_CONTAINS(errorOf(listings::slim, "6272x10", "9999999999x9999999999"), "as large");
        VERIFY_CONTAINS(errorOf(listings::slim, "fc/weights", "...\nfc/weights"), "left out");
    }
};

STRATA_TEST(ListingTest)
#include "ListingTest.moc"
