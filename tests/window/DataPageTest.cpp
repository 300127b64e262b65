#include "dataset/DataPage.h"
#include "common/Controls.h"
#include "core/Files.h"
#include "dataset/CheckPanel.h"
#include "dataset/ClassTable.h"
#include "dataset/OpenData.h"
#include "dataset/SettingsList.h"
#include "dataset/SourceEditor.h"
#include "samples/SampleGrid.h"
#include "session/Document.h"
#include "session/ProgressRow.h"
#include "support/Support.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QComboBox>
#include <QCryptographicHash>
#include <QDirIterator>
#include <QLineEdit>
#include <QNetworkProxy>
#include <QPushButton>
#include <QSemaphore>
#include <QSlider>
#include <QTabWidget>
#include <QTableView>
#include <QTcpServer>
#include <QTcpSocket>
#include <QToolButton>
#include <QUndoStack>

using namespace strata;

namespace {

/// A shown page. Its catalogue is empty unless a test gives one, so that nothing can be fetched from outside.
struct Browser {
    explicit Browser(DownloadCatalogue catalogue = {}) : page(&document, std::move(catalogue))
    {
        document.reset(
            parseExperiment(R"({"format": 1, "training": {"epochs": 1}, "model": {"input": [8, 8, 1], "layers": [
            {"type": "conv", "filters": 4, "kernel": 3}, {"type": "flatten"}, {"type": "dense", "units": 2}]}})",
                            scratch / "experiment.json"));
        page.resize(1060, 570);
        page.show();
        new QAbstractItemModelTester(counts, &page);
    }

    /// Ten pictures in each of three classes, each a little different. Their left halves are red.
    QString writePhotos() const
    {
        int shade = 0;
        for (const char* label : {"ant", "bee", "cat"}) {
            std::filesystem::create_directories(scratch / "photos" / label);
            for (int at = 0; at < 10; ++at) {
                QImage picture(16, 12, QImage::Format_RGB32);
                picture.fill(qRgb(0, ++shade, 255));
                for (int cell = 0; cell < 8 * 12; ++cell)
                    picture.setPixel(cell % 8, cell / 8, qRgb(255, 0, 0));
                picture.save((scratch / "photos" / label / (std::to_string(at) + ".png")).c_str());
            }
        }
        return (scratch / "photos").c_str();
    }

    template <typename Widget>
    Widget* find(const char* name) const
    {
        return page.findChild<Widget*>(name);
    }

    void click(const char* name) const { QTest::mouseClick(find<QAbstractButton>(name), Qt::LeftButton); }
    void showTab(int tab) const { page.findChild<QTabWidget*>()->setCurrentIndex(tab); }
    QString count(int row, int column) const { return counts->index(row, column).data().toString(); }

    QString noticesIn(const QWidget* part) const
    {
        QString text;
        for (const Notice* notice : part->findChildren<Notice*>())
            text += notice->text();
        return text;
    }

    test::Scratch scratch;
    Document document;
    DataPage page;
    SampleGrid* samples = find<SampleGrid>("samples");
    QAbstractItemModel* counts = page.findChild<ClassTable*>()->model();
};

/// Serves on loopback only. "/missing" is not found, "/wrong" has other bytes, "/long" too many, and "/slow" never
/// ends.
class Server : public QTcpServer {
public:
    Server()
    {
        listen(QHostAddress::LocalHost);
        connect(this, &QTcpServer::newConnection, this, [this] {
            QTcpSocket* socket = nextPendingConnection();
            connect(socket, &QTcpSocket::readyRead, socket, [this, socket] { answer(*socket); });
        });
    }

    DownloadCatalogue catalogue(const QStringList& paths, const std::filesystem::path& folder) const
    {
        RemoteFile file{.name = "table.csv",
                        .bytes = table.size(),
                        .sha256 = QCryptographicHash::hash(table, QCryptographicHash::Sha256).toHex().toStdString()};
        for (const QString& path : paths)
            file.urls.push_back(QString("http://127.0.0.1:%1/%2").arg(serverPort()).arg(path).toStdString());
        return {{{.key = "tiny", .title = "Tiny", .files = {file}, .lastFile = file.name}}, folder};
    }

    const QByteArray table = "size,label\n1,a\n2,b\n";
    int requests = 0;

private:
    void answer(QTcpSocket& socket)
    {
        if (!socket.peek(4096).contains("\r\n\r\n"))
            return;
        ++requests;
        const QByteArray path = socket.readAll().split(' ').at(1);
        const QByteArray body = path == "/wrong" ? table.toUpper() : table.repeated(path == "/long" ? 2 : 1);
        socket.write(path == "/missing" ? "HTTP/1.1 404 Not Found\r\n" : "HTTP/1.1 200 OK\r\n");
        socket.write("Content-Length: " + QByteArray::number(body.size()) + "\r\n\r\n");
        socket.write(path == "/slow" ? body.left(5) : body);
    }
};

bool holdsFiles(const std::filesystem::path& folder)
{
    return QDirIterator(folder.c_str(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories).hasNext();
}

} // namespace

class DataPageTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QNetworkProxy::setApplicationProxy(QNetworkProxy::NoProxy); }

    void showsAFolderThatTheModelCannotTakeAndFitsTheModel()
    {
        Browser browser;
        browser.page.useData({browser.writePhotos()});
        QCOMPARE(browser.document.experiment().data.train.paths, std::vector<std::string>{"photos"});
        QTRY_COMPARE(browser.samples->count(), 27);
        QCOMPARE(std::ranges::count(browser.samples->tiles(), "cat", &Tile::label), 9);
        QVERIFY(browser.samples->tiles()[0].label != browser.samples->tiles()[1].label);
        QCOMPARE(browser.samples->tiles().back().pictures.front().pixel(0, 0), qRgb(255, 0, 0));
        QCOMPARE((QStringList{browser.count(0, 1), browser.count(2, 0), browser.count(2, 1), browser.count(2, 2)}),
                 (QStringList{"27", "bee", "9", "1"}));
        VERIFY_CONTAINS(browser.find<Notice>("advice")->text().toStdString(), "cannot take this data");

        browser.click("suggest");
        QTRY_COMPARE_WITH_TIMEOUT(browser.document.plan().output, Shape{3}, 60'000);
        QCOMPARE(browser.document.plan().input.back(), 3);
        QCOMPARE(browser.document.experiment().model.layers.size(), 3U);
        QTRY_COMPARE(browser.samples->count(), 24);
        QVERIFY(browser.find<Notice>("advice")->isHidden());

        QTest::keyClick(browser.samples->parentWidget()->findChild<QComboBox*>("class"), Qt::Key_Down);
        QTRY_COMPARE(browser.samples->count(), 8);
        QCOMPARE(browser.samples->tiles().back().label, "ant");
    }

    void anotherTrainingPathLeavesTheOldDataBehind()
    {
        Browser browser;
        Experiment experiment = withTrainingData(browser.document.experiment(), {browser.writePhotos().toStdString()});
        experiment.data.test.paths = experiment.data.train.paths;
        experiment.data.classes = {"cat", "bee", "ant"};
        browser.document.edit({}, experiment);
        QTRY_VERIFY(browser.samples->count() > 0);
        emit browser.page.findChild<SourceEditor*>()->edited({.paths = {"other"}}, "path");
        QVERIFY(browser.document.experiment().data == Data{.train = {.paths = {"other"}}});
    }

    void otherDataKeepsAMeasuredScaleOnlyForStartingWeights()
    {
        Experiment experiment = parseExperiment(
            R"({"format": 1, "model": {"input": [2], "layers": []}, "data": {"scale": {"mean": [3], "std": [2]}}})",
            "/scaled.json");
        QVERIFY(withTrainingData(experiment, {"/other"}).data.scale == Data().scale);
        experiment.training.settings.set("init", std::string("trained"));
        QVERIFY(withTrainingData(experiment, {"/other"}).data.scale == experiment.data.scale);
    }

    void aLongNoticeStaysShort()
    {
        Notice notice;
        notice.showMessage(Notice::Kind::Error, QString("a.png cannot be read.\n").repeated(30));
        QCOMPARE(notice.text().count("a.png"), 4);
    }

    void followsTheSplitAsItIsTyped()
    {
        Browser browser;
        browser.page.useData({browser.writePhotos()});
        browser.find<QLineEdit>("share")->setFocus();
        QTest::keyClicks(browser.find<QLineEdit>("share"), "0.5");
        QTRY_COMPARE(browser.count(0, 2), "15");
        browser.document.undoStack()->undo();
        QTRY_COMPARE(browser.count(0, 2), "3");
    }

    void previewsAugmentationsAsTheyAreEdited()
    {
        Browser browser;
        browser.page.useData({browser.writePhotos()});
        browser.showTab(4);
        const auto* grid = browser.find<SampleGrid>("augmented");
        const auto changed = [&] {
            return std::ranges::count_if(grid->tiles(),
                                         [](const Tile& tile) { return tile.pictures[0] != tile.pictures[1]; });
        };
        QTRY_COMPARE(grid->count(), 12);
        QCOMPARE(changed(), 0);
        const auto* steps = browser.find<SettingsList>("augment");
        steps->findChild<QAction*>("shift")->trigger();
        QTRY_VERIFY(changed() > 6);
        auto* pixels = steps->findChild<QLineEdit*>("pixels");
        pixels->selectAll();
        QTest::keyClicks(pixels, "0");
        QTRY_COMPARE(changed(), 0);

        steps->findChild<QAction*>("flip")->trigger();
        QTest::mouseClick(steps->findChild<QToolButton*>("down"), Qt::LeftButton);
        QTest::mouseClick(steps->findChild<QToolButton*>("close"), Qt::LeftButton);
        const auto& augment = browser.document.experiment().data.augment;
        QCOMPARE(augment.size(), 1U);
        QCOMPARE(augment.front().integer("pixels"), 0);
    }

    void checksNewDataByItself()
    {
        Browser browser;
        const QString photos = browser.writePhotos();
        browser.scratch.write("photos/bee/cut.png", readFile(browser.scratch / "photos/bee/0.png").substr(0, 50));
        browser.page.useData({photos});
        const auto* check = browser.page.findChild<CheckPanel*>();
        QTRY_VERIFY(check->title().contains("error"));
        browser.click("suggest");
        QTRY_VERIFY_WITH_TIMEOUT(check->title().contains("warning") && !check->title().contains("error"), 60'000);
        VERIFY_CONTAINS(browser.noticesIn(check).toStdString(), "cut.png");
    }

    void saysWhyDataCannotBeRead()
    {
        Browser browser;
        browser.page.useData({(browser.scratch / "absent.csv").c_str()});
        QTRY_VERIFY(browser.find<Notice>("advice")->text().contains("absent.csv"));
    }

    void showsATablesValues()
    {
        Browser browser;
        browser.page.useData(
            {browser.scratch
                 .write("t.csv",
                        "price,width,colour,kind\n156500,,red,a\n3,4.25,blue,b\n5,,red,a\n7,8,blue,b\n9,,red,a\n")
                 .c_str()});
        QTRY_COMPARE(browser.find<QTableView>("columns")->model()->index(2, 1).data(), "4.25");
        browser.showTab(1);
        QTRY_VERIFY(browser.samples->count() > 0);
        QCOMPARE(browser.samples->tiles().front().text, "price\t156500\nwidth\tmissing\ncolour\tred");
    }

    void marksSyntheticDataAndSlicesVolumes()
    {
        Browser browser;
        Experiment experiment = browser.document.experiment();
        experiment.model.input = {10, 12, 12, 1};
        experiment.data.train.options.set("synthetic", std::string("blobs")).set("count", std::int64_t{20});
        browser.document.edit("Synthetic", experiment);
        QVERIFY(browser.find<Notice>("synthetic")->isVisible());
        QTRY_VERIFY(browser.samples->count() > 0);
        QCOMPARE(browser.samples->tiles().front().slices, 10);
        QCOMPARE(browser.samples->slice(), 5);
        QTest::keyClick(browser.samples->parentWidget()->findChild<QSlider*>(), Qt::Key_End);
        QCOMPARE(browser.samples->slice(), 9);
    }

    void onlyTheLatestWorkIsDelivered()
    {
        QSemaphore stopped;
        QStringList delivered;
        ProgressTask task;
        ProgressRow row;
        row.follow(&task);
        const auto endless = [&](const Progress& progress) -> ProgressTask::Delivery {
            const QSemaphoreReleaser releaser(stopped);
            for (;;)
                progress("Waiting", 1, 2);
        };
        task.start(endless);
        QTRY_COMPARE(row.findChild<QLabel*>()->text(), "Waiting");
        QTest::mouseClick(row.findChild<QPushButton*>(), Qt::LeftButton);
        QVERIFY(stopped.tryAcquire(1, 5000));
        QVERIFY(row.isHidden());

        for (const char* name : {"first", "second"})
            task.start([&, name](const Progress&) { return [&, name] { delivered << name; }; });
        QTRY_VERIFY(!task.isRunning());
        QCOMPARE(delivered, QStringList{"second"});
    }

    void getsDataFromTheFirstAddressThatHasIt()
    {
        Server server;
        const test::Scratch store;
        Browser browser(server.catalogue({"missing", "wrong", "long", "good"}, store.path()));
        browser.click("tiny");
        QTRY_VERIFY(browser.document.isModified());
        QCOMPARE(browser.document.experiment().data.train.paths.front(), (store / "tiny").string());
        QCOMPARE(readFile(store / "tiny/table.csv"), server.table.toStdString());
        QCOMPARE(browser.find<QPushButton>("tiny")->text(), "Use");
        browser.click("tiny");
        QCOMPARE(server.requests, 4);
    }

    void aFailedDownloadNamesEachCauseAndLeavesNothing()
    {
        Server server;
        const test::Scratch store;
        Browser browser(server.catalogue({"missing", "wrong", "long"}, store.path()));
        browser.click("tiny");
        const auto* panel = browser.page.findChild<GetDataPanel*>();
        QTRY_VERIFY(!browser.noticesIn(panel).isEmpty());
        for (const char* cause : {"Not Found", "checksum", "sends more"})
            VERIFY_CONTAINS(browser.noticesIn(panel).toStdString(), cause);
        QVERIFY(!holdsFiles(store.path()));
        QVERIFY(!browser.document.isModified());
    }

    void aCancelledDownloadLeavesNothing()
    {
        Server server;
        const test::Scratch store;
        Browser browser(server.catalogue({"slow", "good"}, store.path()));
        browser.click("tiny");
        const auto* progress = browser.page.findChild<GetDataPanel*>()->findChild<ProgressRow*>();
        QTRY_VERIFY(progress->findChild<QLabel*>()->text().startsWith("Tiny: 5 "));
        QTest::mouseClick(progress->findChild<QPushButton*>(), Qt::LeftButton);
        QVERIFY(!holdsFiles(store.path()));
        QVERIFY(browser.find<QPushButton>("tiny")->isEnabled());
        QCOMPARE(server.requests, 1);
    }
};

STRATA_TEST(DataPageTest)
#include "DataPageTest.moc"
