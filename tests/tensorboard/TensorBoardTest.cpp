#include "core/Files.h"
#include "exchange/tensorboard/Folders.h"
#include "exchange/tensorboard/Records.h"
#include "exchange/tensorboard/Runs.h"
#include "exchange/tensorboard/Writing.h"
#include "support/Support.h"

#include <cmath>
#include <random>

using namespace strata;
using namespace strata::tensorboard;
using namespace strata::test;
using namespace std::string_literals;

namespace {

namespace fs = std::filesystem;
const std::string eventFile = "events.out.tfevents.1.host";

/// A point at each of the steps, whose value is `scale` times its step.
std::string curve(const std::string& tag, const std::vector<std::int64_t>& steps, double scale = 0.01)
{
    std::string bytes;
    for (const std::int64_t step : steps)
        appendScalar(bytes, tag, step, scale * static_cast<double>(step));
    return bytes;
}

/// A field of under 128 bytes, written without our own description of the messages.
std::string field(int number, const std::string& bytes)
{
    return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

std::string tensorEvent(const std::string& tag, const std::string& plugin, const std::string& tensor)
{
    std::string bytes;
    const std::string metadata = plugin.empty() ? "" : field(9, field(1, field(1, plugin)));
    appendRecord(bytes, field(5, field(1, field(1, tag) + field(8, tensor) + metadata)));
    return bytes;
}

template <typename Points, typename Point, typename Number>
std::vector<double> column(const Points& points, Number Point::* member)
{
    std::vector<double> values;
    values.reserve(points.size());
    for (const Point& point : points)
        values.push_back(static_cast<double>(point.*member));
    return values;
}

QStringList namesOf(const Run& run)
{
    QStringList names;
    for (const auto& [name, points] : run.metrics)
        names << QString::fromStdString(name);
    return names;
}

Run onlyRunOf(const std::string& bytes)
{
    const Scratch scratch;
    return readLog(scratch.write(eventFile, bytes)).runs.at(0);
}

using Numbers = std::vector<double>;

} // namespace

class TensorBoardTest : public QObject {
    Q_OBJECT

private slots:
    void framesRecordsAsTensorFlowDoes()
    {
        // The CRC-32C of these nine digits is E3069283, by RFC 3720's definition.
        std::string bytes;
        appendRecord(bytes, "123456789");
        QCOMPARE(bytes.substr(0, 8), "\x09\0\0\0\0\0\0\0"s);
        QCOMPARE(bytes.substr(12), "123456789\xE5\xB0\x8A\xC7"s);
    }

    void readsWhatItWrites()
    {
        const Scratch scratch;
        std::string bytes;
        appendStart(bytes, 0);
        appendScalar(bytes, "train/loss", 1, 0.25);
        appendHistogram(bytes, "weights", 1, {.edges = Numbers{0, 1, 2}, .counts = Numbers{3, 4}});
        appendScalar(bytes, "train/loss", 5'000'000'000, NAN);
        writeFileAtomically(newEventFile(scratch.path()), bytes);

        const Events events = readEvents(scratch.path());
        QVERIFY(events.faults.empty());
        QCOMPARE(events.scalars.size(), 1);
        const std::vector<ScalarEvent>& losses = events.scalars.at("train/loss");
        QCOMPARE(column(losses, &ScalarEvent::step), (Numbers{1, 5e9}));
        QCOMPARE(losses[0].value, 0.25);
        QVERIFY(std::isnan(losses[1].value));
        VERIFY_NEAR(events.started, static_cast<double>(std::time(nullptr)), 600);
    }

    void aRestartWithdrawsLaterSteps()
    {
        const Scratch scratch;
        // From a machine whose clock is ahead, and killed in the middle of an event.
        const std::string first = curve("loss", {1, 2, 3, 4}) + curve("late", {4, 5});
        scratch.write("events.out.tfevents.9999999999.strata", first.substr(0, first.size() - 3));
        for (int restart = 1; restart <= 12; ++restart) {
            std::string bytes;
            appendStart(bytes, 3);
            const fs::path file = newEventFile(scratch.path());
            writeFileAtomically(file, bytes + curve("loss", {3}, restart));
            QCOMPARE(eventFiles(scratch.path()).back(), file);
        }
        const Events events = readEvents(scratch.path());
        QCOMPARE(events.scalars.size(), 1);
        QCOMPARE(column(events.scalars.at("loss"), &ScalarEvent::step), (Numbers{1, 2, 3}));
        QCOMPARE(events.scalars.at("loss").back().value, 36);
    }

    void readsScalarsStoredAsTensors()
    {
        const Scratch scratch;
        const std::string oneAndAHalf = "\0\0\xC0\x3F"s;
        scratch.write(eventFile, tensorEvent("x", "scalars", "\x08\x01" + field(4, oneAndAHalf)) +
                                     tensorEvent("x", "", "\x08\x01" + field(5, oneAndAHalf)) +
                                     tensorEvent("x", "", "\x08\x02" + field(6, "\0\0\0\0\0\0\x04\x40"s)) +
                                     tensorEvent("x", "", "\x08\x09" + field(10, "\x07")) +
                                     tensorEvent("picture", "images", "\x08\x01" + field(4, oneAndAHalf)) +
                                     tensorEvent("two", "scalars", "\x08\x01" + field(4, oneAndAHalf + oneAndAHalf)) +
                                     tensorEvent("half", "scalars", "\x08\x13" + field(4, "\0\x3E"s)));
        const Events events = readEvents(scratch.path());
        QCOMPARE(events.scalars.size(), 1);
        QCOMPARE(column(events.scalars.at("x"), &ScalarEvent::value), (Numbers{1.5, 1.5, 2.5, 7}));
        QCOMPARE(events.faults.size(), 2);
        VERIFY_CONTAINS(events.faults[1], "\"half\"");
    }

    void aFileCutAnywhereKeepsItsWholeEvents()
    {
        const Scratch scratch;
        const std::string bytes = curve("loss", {1, 2, 3});
        const std::size_t eventSize = bytes.size() / 3;
        for (std::size_t size = 0; size <= bytes.size(); ++size) {
            scratch.write(eventFile, bytes.substr(0, size));
            Events events = readEvents(scratch.path());
            QCOMPARE(events.scalars["loss"].size(), size / eventSize);
            QCOMPARE(events.faults.size(), size % eventSize == 0 ? 0 : 1);
            for (const std::string& fault : events.faults)
                VERIFY_CONTAINS(fault, eventFile + " is cut short");
        }
    }

    void anyChangedByteIsNoticed()
    {
        const Scratch scratch;
        const std::string bytes = curve("loss", {1, 2});
        for (std::size_t at = 0; at < bytes.size(); ++at) {
            std::string changed = bytes;
            changed[at] ^= 0x10;
            scratch.write(eventFile, changed);
            Events events = readEvents(scratch.path());
            const bool inFirst = at < bytes.size() / 2;
            QCOMPARE(events.scalars["loss"].size(), inFirst ? 0 : 1);
            VERIFY_CONTAINS(events.faults.at(0), inFirst ? "is not a TensorBoard event file" : "is damaged after byte");
        }
    }

    void survivesAnyEventWithSoundChecksums()
    {
        const Scratch scratch;
        std::mt19937_64 random(1);
        const std::vector<std::string> tags{"epoch", "val_loss", "loss", "epoch_acc", "", "/", "val"};
        const std::vector<std::int64_t> steps{INT64_MIN, -1, 0, 1, 2, 3, INT64_MAX - 1, INT64_MAX};
        const Numbers values{NAN, INFINITY, -1, 0, 0.5, 1, 2, 1e30};
        for (int round = 0; round < 300; ++round) {
            std::string bytes = curve("other", {0});
            for (int count = 0; count < 12; ++count) {
                std::string framed;
                appendScalar(framed, tags[random() % tags.size()], steps[random() % steps.size()],
                             values[random() % values.size()]);
                std::string event = framed.substr(12, framed.size() - 16);
                if (random() % 8 == 0)
                    event[random() % event.size()] = static_cast<char>(random());
                appendRecord(bytes, event);
            }
            const Log log = readLog(scratch.write(eventFile, bytes));
            for (const auto& [name, points] : log.runs.at(0).metrics) {
                QVERIFY(std::ranges::is_sorted(points, {}, &Point::step));
                QVERIFY(std::ranges::is_sorted(points, {}, &Point::seconds));
                const bool known = !std::isnan(points.front().epoch);
                QVERIFY(std::ranges::all_of(points, [&](const Point& at) { return std::isfinite(at.epoch) == known; }));
            }
        }
    }

    void saysWhyThereIsNothingToShow()
    {
        const Scratch scratch;
        const auto errorOf = [](const fs::path& path) { return inputErrorOf([&] { readLog(path); }); };
        VERIFY_CONTAINS(errorOf(scratch / "absent"), "absent cannot be opened");
        VERIFY_CONTAINS(errorOf(scratch.write("notes.txt", "Hello")), "notes.txt is not a TensorBoard event file");
        VERIFY_CONTAINS(errorOf(scratch.path()), "holds no TensorBoard event files");
        QVERIFY(!looksLikeLog(scratch.path()));
        VERIFY_CONTAINS(errorOf(scratch.write("a/" + eventFile, "")), "hold no scalars");
        QVERIFY(looksLikeLog(scratch.path()));
        VERIFY_CONTAINS(errorOf(scratch.write("a/" + eventFile, "step,epoch,seconds,metric,value\n")),
                        eventFile + " is not a TensorBoard event file");
        std::string dataSet;
        appendRecord(dataSet, field(1, field(1, field(1, "label"))));
        VERIFY_CONTAINS(errorOf(scratch.write("a/" + eventFile, dataSet)), "is not a TensorBoard event file");
    }

    void joinsTheFoldersOfAKerasRun()
    {
        const Scratch scratch;
        scratch.write("log/a/train/" + eventFile, curve("epoch_loss", {0, 1}) + curve("batch_loss", {0, 7, 9}) +
                                                      curve("epoch_lr", {0, 1}) + curve("epoch_auc", {0, 1}));
        scratch.write("log/a/validation/" + eventFile,
                      curve("epoch_sparse_categorical_accuracy", {0, 1}) + curve("epoch_auc", {1}));
        scratch.write("log/b/" + eventFile, curve("loss", {5}));
        fs::create_directory_symlink(scratch / "log", scratch / "log/a/loop");

        const Log log = readLog(scratch / "log/");
        QCOMPARE(log.runs.size(), 2);
        QCOMPARE(log.runs[0].name, "log/a");
        QCOMPARE(namesOf(log.runs[0]), (QStringList{"learning_rate", "train/auc", "train/batch_loss", "train/loss",
                                                    "validation/accuracy", "validation/auc"}));
        QCOMPARE(column(log.runs[0].metrics.at("train/loss"), &Point::epoch), (Numbers{1, 2}));
        QVERIFY(std::isnan(log.runs[0].metrics.at("train/batch_loss").front().epoch));
    }

    void namesTagsAndFindsEpochs()
    {
        const Run tutorial = onlyRunOf(curve("Loss/train", {1, 2, 3}) + curve("Accuracy/val", {1, 2, 3}, 25) +
                                       curve("train/batch_size", {10}) + curve("Grad Norm", {10, 20, 30, 20}));
        QCOMPARE(namesOf(tutorial),
                 (QStringList{"Grad Norm", "train/batch_size", "train/loss", "validation/accuracy"}));
        QCOMPARE(column(tutorial.metrics.at("train/loss"), &Point::epoch), (Numbers{1, 2, 3}));
        QCOMPARE(column(tutorial.metrics.at("validation/accuracy"), &Point::value), (Numbers{0.25, 0.5, 0.75}));
        QCOMPARE(column(tutorial.metrics.at("Grad Norm"), &Point::step), (Numbers{10, 20}));

        const Run lightning = onlyRunOf(curve("epoch", {0, 1}, 0) + curve("epoch", {2}, 0.5) +
                                        curve("epoch", {3}, 1.0 / 3) + curve("train_loss_step", {0, 1, 2, 3}));
        QCOMPARE(column(lightning.metrics.at("train/loss"), &Point::epoch), (Numbers{0.5, 1, 1.5, 2}));

        const Run huggingFace = onlyRunOf(curve("train/epoch", {2, 4, 6}, 0.25) + curve("eval/loss", {1, 4, 8}));
        QCOMPARE(column(huggingFace.metrics.at("validation/loss"), &Point::epoch), (Numbers{0.25, 1, 2}));
    }

    void opensPublicLogs_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("runs");
        QTest::addColumn<int>("epochs");
        QTest::newRow("TensorFlow 1") << "tf1-fashion-mnist" << 1 << 100;
        QTest::newRow("TensorFlow 2, 2020") << "tf2-mnist-hparams" << 3 << 5;
        QTest::newRow("TensorFlow 2, 2023") << "tf2-reuters" << 3 << 20;
        QTest::newRow("Lightning") << "pytorch-lightning-brain-tumor" << 3 << 50;
    }

    void opensPublicLogs()
    {
        QFETCH(QString, name);
        QFETCH(int, runs);
        QFETCH(int, epochs);
        const fs::path folder = publicData("tfevents/" + name.toStdString());
        SKIP_WITHOUT(folder);
        const Log log = readLog(folder);
        QVERIFY(log.faults.empty());
        QCOMPARE(log.runs.size(), runs);
        const Run& run = log.runs.back();
        QCOMPARE(run.metrics.at("validation/accuracy").size(), epochs);
        QCOMPARE(run.metrics.at("validation/loss").front().epoch, 1);
        QCOMPARE(run.metrics.at("train/loss").back().epoch, epochs);
        QVERIFY(!name.endsWith("hparams") || run.hyperparameters != log.runs.front().hyperparameters);
    }
};

STRATA_TEST(TensorBoardTest)
#include "TensorBoardTest.moc"
