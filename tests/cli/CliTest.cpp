#include "cli/Program.h"
#include "core/Files.h"
#include "exchange/Safetensors.h"
#include "runs/Points.h"
#include "runs/store/RunFolder.h"

#include <QImage>
#include <QJsonArray>

#include <csignal>

using namespace strata;
using namespace strata::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

QString templateFile(const std::string& name)
{
    return sourcePath("resources/templates/" + name + ".json").c_str();
}

/// The rows below the header. None of these tests' fields needs quotes.
QList<QStringList> rowsOf(const Outcome& predicted)
{
    QList<QStringList> rows;
    for (const QString& line : QString::fromStdString(predicted.output).split('\n', Qt::SkipEmptyParts).mid(1))
        rows << line.split(',');
    return rows;
}

/// A line in which each "a" is a bar in the upper half and each "b" one in the lower, 8 pixels a letter.
void drawLine(const fs::path& file, const std::string& text)
{
    QImage image(8 * static_cast<int>(text.size()), 8, QImage::Format_Grayscale8);
    image.fill(Qt::white);
    for (int x = 0; x < image.width(); ++x) {
        for (int y = 1; y < 4 && x % 8 >= 2 && x % 8 < 6; ++y)
            image.setPixelColor(x, text[x / 8] == 'a' ? y : y + 3, Qt::black);
    }
    QVERIFY(image.save(file.c_str()));
}

} // namespace

class CliTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    Outcome cli(const QStringList& arguments) const { return runCli(m_scratch, arguments); }
    Outcome cli(const char* words) const { return cli(QProcess::splitCommand(QString(words))); }

private slots:
    void initTestCase()
    {
        writePointsExperiment(m_scratch);
        m_scratch.write("new.csv", "x,y\n-1.5,0\n1.5,0.2\n");
        VERIFY_STATUS(cli("train points.json --out trained --set training.weight_average=0.5"), 0);
    }

    void diffExplainsTheProjections()
    {
        const QStringList models = {"diff", templateFile("resnet164"), templateFile("resnet164-all-projections")};
        const QJsonObject diff = cli(models + QStringList{"--json"}).json();
        QCOMPARE(diff["difference"], 1'469'888);
        QCOMPARE(diff["rows"].toArray().size(), 3);
        QCOMPARE(diff["rows"][2]["difference"], 17 * (256 * 256 + 256));
        VERIFY_CONTAINS(diff["rows"][2]["reason"].toString().toStdString(), "17 projection shortcuts were added");
        QCOMPARE(diff["other_changes"][0]["change"], "moved");
        VERIFY_CONTAINS(cli(models).output, "51 projection shortcuts");
    }

    void diffTakesRunsSettingsAndListings()
    {
        QCOMPARE(cli("diff points.json trained --json").json()["difference"], 0);
        const QString digits = templateFile("mnist-cnn");
        VERIFY_CONTAINS(cli({"diff", digits, digits, "--set-b", "model.layers.conv_1.filters=128"}).output,
                        "dense: +802,816, because its input grew from 3,136 to 6,272 (conv_1: 64 → 128 filters)");
        m_scratch.write("listing.txt", "param 6: () CNN/batch1/CNN/batch1/moving_mean/local_step:0\n");
        VERIFY_CONTAINS(cli({"diff", digits, "listing.txt"}).output, "bookkeeping for the moving average");
        m_scratch.write("notes.txt", "Nothing to see.\n");
        VERIFY_STATUS(cli({"diff", digits, "notes.txt"}), 2);
    }

    void summaryCounts()
    {
        const QJsonObject digits = cli({"summary", templateFile("mnist-cnn"), "--json"}).json();
        QCOMPARE(digits["trainable"], 857'898);
        QCOMPARE(digits["statistics"], 192);
        QCOMPARE(digits["total"], 858'090);
        QCOMPARE(digits["macs"], 28 * 28 * 32 * 25 + 14 * 14 * 64 * 800 + 3136 * 256 + 256 * 10);
        QCOMPARE(digits["output"], QJsonArray{10});
        QCOMPARE(digits["tensors"].toArray().size(), 15);
        QCOMPARE(digits["tensors"][0], QJsonObject({{"name", "conv.weight"}, {"shape", QJsonArray{32, 1, 5, 5}}}));

        const QJsonObject text = cli({"summary", templateFile("crnn"), "--json", "--convention", "pytorch"}).json();
        QCOMPARE(text["total"], 8'327'205 + 4 * 4 * 256);
    }

    void summaryFoldsOnlyCopiesThatAreAlike()
    {
        const Outcome outcome = cli({"summary", "points.json", "--set",
                                     R"(model.layers=[{"type": "block", "name": "deep", "repeat": 5,
                                                       "layers": [{"type": "dense", "units": 3}]}])"});
        VERIFY_STATUS(outcome, 0);
        const std::string words = QString::fromStdString(outcome.output).simplified().toStdString();
        VERIFY_CONTAINS(words, "deep.0.dense.weight 3×2 6 trainable");
        VERIFY_CONTAINS(words, "deep.[1-4].dense.weight 3×3 4 × 9 trainable");
        VERIFY_CONTAINS(words, "Total 57");
    }

    void trainLogsPlainLinesIntoTheDefaultFolder()
    {
        const Outcome outcome = cli("train points.json --threads 1");
        VERIFY_STATUS(outcome, 0);
        QCOMPARE(outcome.output, "");
        VERIFY_CONTAINS(outcome.errors, "epoch 4/4  step 20  train: loss 0.");
        VERIFY_CONTAINS(outcome.errors, "  validation: accuracy 100.00%");
        QCOMPARE(outcome.errors.find_first_of("\r\x1b"), std::string::npos);
        VERIFY_CONTAINS(readFile(m_scratch / "strata/runs/points-1/run.json"), R"("state": "finished")");
    }

    void refusesBadInputBeforeWriting_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("message");
        m_scratch.write("broken.json", "{\n  \"format\": 1,\n  \"model\": {\n");
        m_scratch.write("cut-images-idx3-ubyte", "\0\0\x08\x03\0\0\0\x0a\0\0\0\x02\0\0\0\x01 two"s);
        m_scratch.write("cut-labels-idx1-ubyte", "\0\0\x08\x01\0\0\0\x0a\0\1\0\1\0\1\0\1\0\1"s);
        const std::string weights = readFile(m_scratch / "trained/checkpoints/step-00000020.safetensors");
        m_scratch.write("cut.safetensors", weights.substr(0, weights.size() - 10));

        const auto row = [](const char* name, const QString& arguments, const char* message) {
            QTest::newRow(name) << arguments << message;
        };
        const QString set = "points.json --set ";
        row("absent file", "absent.json", "absent.json does not exist");
        row("malformed", "broken.json", "broken.json, line 4");
        row("unknown key", set + "training.epoch=3", R"(Did you mean "epochs"?)");
        row("impossible shape", set + "model.layers.2.type=columns", "columns");
        row("no end", set + "training.epochs=null", "training.epochs");
        row("missing data", set + "data.train=gone.npz", "gone.npz");
        row("truncated data", set + "data.train=cut-images-idx3-ubyte", "cut-images-idx3-ubyte");
        row("too large", set + "model.layers.0.units=1000000 --set model.layers.3.units=1000000", "memory");
        row("truncated weights", "points.json --init cut.safetensors", "cut.safetensors is cut short");
        row("foreign weights", "points.json --init points.csv", "points.csv is not a safetensors file");
        row("no such device", "points.json --device cuda:7", "cuda:7");
        row("no threads", "points.json --threads 0", "--threads");
        row("too many threads", "points.json --threads 100000", "100,000 threads");
        row("mistyped option", "points.json --thread 2", R"(Did you mean "--threads"?)");
    }

    void refusesBadInputBeforeWriting()
    {
        QFETCH(QString, arguments);
        QFETCH(QString, message);
        const Outcome outcome = cli(QProcess::splitCommand(QString("train --out refused " + arguments)));
        VERIFY_STATUS(outcome, 2);
        VERIFY_CONTAINS(outcome.errors, message.toStdString());
        QVERIFY(!fs::exists(m_scratch / "refused"));
    }

    void refusesWhatItCannotDo_data()
    {
        QTest::addColumn<QString>("message");
        QTest::newRow("tarin points.json") << R"(Did you mean "train"?)";
        QTest::newRow("train points.json --out trained") << "never overwritten";
        QTest::newRow("train points.json --out points.csv/run") << "cannot be made";
        QTest::newRow("evaluate points.json") << "is not a run";
        QTest::newRow("evaluate trained --checkpoint 3") << "no checkpoint at step 3";
        QTest::newRow("evaluate trained --set data.validation=0") << "no test or validation split";
        QTest::newRow("evaluate trained --set model.layers.0.units=9") << "but the model needs 9×2";
        QTest::newRow("export trained --to model.pt") << "must end in .safetensors";
        QTest::newRow("predict trained absent.png") << "absent.png";
    }

    void refusesWhatItCannotDo()
    {
        QFETCH(QString, message);
        const Outcome outcome = cli(QTest::currentDataTag());
        VERIFY_STATUS(outcome, 2);
        VERIFY_CONTAINS(outcome.errors, message.toStdString());
        QCOMPARE(outcome.output, "");
    }

    void divergingExitsWith3()
    {
        VERIFY_STATUS(cli("train points.json --out diverged --set training.optimizer=sgd "
                          "--set training.learning_rate=1e30 --set model.layers.1.frozen=true"),
                      3);
        VERIFY_CONTAINS(readFile(m_scratch / "diverged/run.json"), R"("state": "diverged")");
    }

    void aSignalSavesFirst()
    {
        for (const int signal : {SIGINT, SIGTERM}) {
            const QString run = QString("signalled-%1").arg(signal);
            Program program(m_scratch, {"train", "points.json", "--out", run, "--set", "training.epochs=10000000"});
            QTRY_VERIFY_WITH_TIMEOUT(fs::exists(m_scratch / run.toStdString() / "run.json"), 60'000);
            program.sendSignal(signal);
            VERIFY_STATUS(program.wait(), 128 + signal);
            const int step = cli({"evaluate", run, "--checkpoint", "last", "--json"}).json()["step"].toInt(-1);
            const std::string record = readFile(m_scratch / run.toStdString() / "run.json");
            VERIFY_CONTAINS(record, R"("state": "stopped")");
            VERIFY_CONTAINS(record, fmt::format(R"("steps": {},)", step));
        }
    }

    void aKilledRunKeepsWholeCheckpoints()
    {
        Program program(m_scratch, {"train", "points.json", "--out", "killed", "--set", "training.epochs=10000000",
                                    "--set", "training.checkpoint_every=1"});
        QTRY_VERIFY_WITH_TIMEOUT(checkpointFiles(m_scratch / "killed/checkpoints").size() >= 3, 60'000);
        QCOMPARE(RunFolder(m_scratch / "killed").record().state, RunState::Running);
        program.sendSignal(SIGKILL);
        program.wait();

        const RunFolder run(m_scratch / "killed");
        QCOMPARE(run.record().state, RunState::Failed);
        QVERIFY(run.curves().at("train/loss").back().step >= run.checkpoint("last").position.step);
        VERIFY_STATUS(cli("evaluate killed --checkpoint best"), 0);
        VERIFY_STATUS(cli("evaluate killed --checkpoint last"), 0);
    }

    void evaluateScoresValidationWithoutATestSplit()
    {
        const QJsonObject scores = cli("evaluate trained --json").json();
        QCOMPARE(scores["split"], "validation");
        QCOMPARE(scores["samples"], 20);
        QCOMPARE(scores["accuracy"], 1);
        QVERIFY(cli("evaluate trained --json --weights average").json()["loss"].toDouble(-1) > 0);
        QVERIFY(cli("evaluate trained --json --weights average").json()["loss"] != scores["loss"]);
        QCOMPARE(cli("evaluate trained --json --split train --batches 2").json()["samples"], 32);
        QCOMPARE(cli("evaluate trained --json --set data.test=points.csv").json()["samples"], 100);
    }

    void evaluateNoticesChangedDataAndADamagedCheckpoint()
    {
        const Scratch scratch;
        writePointsExperiment(scratch);
        VERIFY_STATUS(runCli(scratch, {"train", "points.json", "--out", "run", "--set", "training.steps=1"}), 0);
        scratch.write("points.csv", readFile(scratch / "points.csv") + "1,1,right\n");
        VERIFY_CONTAINS(runCli(scratch, {"evaluate", "run"}).errors, "The data has changed");

        const std::string checkpoint = "run/checkpoints/step-00000001.safetensors";
        std::string bytes = readFile(scratch / checkpoint);
        bytes.back() ^= 1;
        scratch.write(checkpoint, bytes);
        VERIFY_CONTAINS(runCli(scratch, {"evaluate", "run"}).errors, "its checksum does not match");
    }

    void aMovedRunPredictsAndExportsWithoutItsData()
    {
        const Scratch scratch;
        writePointsExperiment(scratch);
        std::string table = readFile(scratch / "points.csv");
        scratch.write("points.csv", QByteArray::fromStdString(table).replace("left", "=1+1").toStdString());
        VERIFY_STATUS(runCli(scratch, {"train", "points.json", "--out", "run"}), 0);
        fs::copy(scratch / "run", m_scratch / "moved", fs::copy_options::recursive);
        fs::remove_all(scratch.path());

        const Outcome predicted = cli("predict moved new.csv");
        VERIFY_STATUS(predicted, 0);
        QVERIFY(predicted.output.starts_with("input,prediction,confidence,probability_"));
        const QList<QStringList> rows = rowsOf(predicted);
        QCOMPARE(rows.size(), 2);
        QCOMPARE(rows[0][1], "'=1+1");
        QCOMPARE(rows[1][1], "right");
        QVERIFY(rows[1][2].toDouble() > 0.5);

        VERIFY_STATUS(cli("export moved --to moved.safetensors"), 0);
        const SafetensorsReader exported(m_scratch / "moved.safetensors");
        QCOMPARE(exported.shapes().size(), 8);
        QCOMPARE(exported.shapes().at("scores.weight"), (Shape{2, 8}));
        VERIFY_CONTAINS(exported.metadata().at("strata.experiment"), "right");
        QCOMPARE(exported.metadata().at("strata.experiment").find("points.csv"), std::string::npos);
    }

    void predictsNumbers()
    {
        std::string table = "x,y,sum\n";
        for (int row = 0; row < 25; ++row)
            table += fmt::format("{},{},{}\n", row / 5 - 2, row % 5 - 2, row / 5 + row % 5 - 4);
        m_scratch.write("sums.csv", table);
        m_scratch.write("sums.json",
                        R"({"format": 1, "model": {"input": [2], "layers": [{"type": "dense", "units": 1}]},
            "data": {"train": "sums.csv", "validation": 0},
            "training": {"loss": "mse", "optimizer": "sgd", "learning_rate": 0.2, "steps": 60, "checkpoint_every": 60}})");
        VERIFY_STATUS(cli("train sums.json --out sums"), 0);
        const QList<QStringList> rows = rowsOf(cli("predict sums new.csv"));
        QCOMPARE(rows.size(), 2);
        VERIFY_NEAR(rows[0][1].toDouble(), -1.5, 1e-3);
        VERIFY_NEAR(rows[1][1].toDouble(), 1.7, 1e-3);
        QCOMPARE(rows[1].mid(2), QStringList{""});

        VERIFY_STATUS(cli({"train", "sums.json", "--out", "both", "--set", "model.layers.0.units=2", "--set",
                           "model.input=[1]", "--set", R"(data.train.target_columns=["sum","y"])"}),
                      0);
        const Outcome both = cli("predict both sums.csv");
        QVERIFY(both.output.starts_with("input,prediction,confidence,predicted_sum,predicted_y\n"));
        const QStringList first = rowsOf(both).front();
        VERIFY_NEAR(first.at(3).toDouble(), -2, 1e-2);
        VERIFY_NEAR(first.at(4).toDouble(), 0, 1e-2);
    }

    void predictsEveryRowBesideItsId()
    {
        m_scratch.write("pumps.csv", "make,hours,faults\nacme,1,leak\nbolt,,overheat;leak\ncorn,3,overheat\n");
        m_scratch.write("pumps.json",
                        R"({"format": 1, "model": {"input": [6], "layers": [{"type": "dense", "units": 2}]},
            "data": {"train": {"path": "pumps.csv", "label_column": "faults"}, "validation": 0},
            "training": {"loss": "binary_cross_entropy", "learning_rate": 0.5, "steps": 20, "checkpoint_every": 20}})");
        m_scratch.write("bare-pumps.csv", "make,hours\nacme,1\n");
        m_scratch.write("new-pumps.csv", "pump_id,make,hours\n=1+1,bolt,NA\n007,corn,3\n");
        VERIFY_STATUS(cli("train pumps.json --out pumps"), 0);
        QStringList answers;
        for (const QStringList& row : rowsOf(cli("predict pumps bare-pumps.csv new-pumps.csv")))
            answers << row.at(1) + ' ' + row.at(3);
        QCOMPARE(answers.join('|'), "leak |\"leak;overheat\" '=1+1|overheat 007");

        VERIFY_STATUS(cli("export pumps --to pumps.safetensors"), 0);
        VERIFY_CONTAINS(SafetensorsReader(m_scratch / "pumps.safetensors").metadata().at("strata.features"),
                        R"({"column": "hours", "fill": 2, "flag": true})");
    }

    void predictsClassesByNameWhateverTheLoss_data()
    {
        QTest::addColumn<QString>("loss");
        QTest::addColumn<int>("outputs");
        for (const char* loss : {"binary_cross_entropy", "mse"}) {
            for (const int outputs : {1, 2})
                QTest::addRow("%s-%d", loss, outputs) << loss << outputs;
        }
    }

    void predictsClassesByNameWhateverTheLoss()
    {
        QFETCH(QString, loss);
        QFETCH(int, outputs);
        const QString run = QTest::currentDataTag();
        VERIFY_STATUS(cli({"train", "points.json", "--out", run, "--set", "training.loss=" + loss, "--set",
                           QString("model.layers.scores.units=%1").arg(outputs)}),
                      0);
        const QList<QStringList> rows = rowsOf(cli({"predict", run, "new.csv", "--checkpoint", "last"}));
        QCOMPARE(rows.size(), 2);
        QCOMPARE(rows[0][1], "left");
        QCOMPARE(rows[1][1], "right");
    }

    void readsALineWiderThanItTrainedOn()
    {
        std::string manifest = "path,text\n";
        for (int line = 0; line < 16; ++line) {
            std::string text;
            for (int letter = 0; letter < 4; ++letter)
                text += "ab"[line >> letter & 1];
            drawLine(m_scratch / (text + ".png"), text);
            manifest += fmt::format("{0}.png,{0}\n", text);
        }
        m_scratch.write("lines.csv", manifest);
        m_scratch.write("lines.json", R"({"format": 1, "model": {"input": [8, 32, 1], "layers": [
                {"type": "conv", "filters": 16, "kernel": [8, 4], "stride": [8, 2]}, {"type": "batch_norm"},
                {"type": "relu"}, {"type": "columns"}, {"type": "dense", "units": 3}]},
            "data": {"train": "lines.csv", "validation": 0, "fit": "pad"},
            "training": {"loss": "ctc", "learning_rate": 0.03, "steps": 200, "checkpoint_every": 200}})");
        VERIFY_STATUS(cli("train lines.json --out lines --threads 1"), 0);
        QCOMPARE(cli("evaluate lines --split train --json").json()["cer"], 0);

        const std::string wide = "abbabaaabbbabababbaaab";
        drawLine(m_scratch / "wide.png", wide);
        VERIFY_CONTAINS(cli("predict lines wide.png").output, "wide.png," + wide + ",");
    }

    void listsTheProcessor() { VERIFY_CONTAINS(cli("devices").output, "\ncpu "); }
};

STRATA_TEST(CliTest)
#include "CliTest.moc"
