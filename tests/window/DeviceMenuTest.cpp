#include "desktop/DeviceMenu.h"

#include "support/Support.h"

#include <QThread>

#include <atomic>

using namespace strata;

class DeviceMenuTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("XDG_CONFIG_HOME", m_home.path().c_str()); }

    void ticksCardsOfOneDriverTogether()
    {
        std::atomic<QThread*> searcher = nullptr;
        DeviceMenu menu(nullptr, [&] {
            searcher = QThread::currentThread();
            constexpr std::int64_t memory = std::int64_t{24} << 30;
            return std::vector<Device>{{"cpu", "A processor", memory},
                                       {"cuda:0", "A card, CUDA", memory},
                                       {"cuda:1", "A card, CUDA", memory},
                                       {"opencl:0", "A card, OpenCL", memory},
                                       {"opencl:1", "An old card, OpenCL", memory, "Its driver has no compiler."}};
        });
        const auto item = [&](const QString& text) -> QAction* {
            const QList<QAction*> all = menu.actions();
            const auto found = std::ranges::find_if(all, [&](QAction* one) { return one->text().contains(text); });
            return found == all.end() ? nullptr : *found;
        };
        QCoreApplication::processEvents();
        QVERIFY(!searcher);
        menu.popup({});
        QTRY_VERIFY(item("CUDA:1: A card, CUDA, 24"));
        QVERIFY(searcher != QThread::currentThread());
        QVERIFY(!item("An old card, OpenCL: Its driver has no compiler.")->isCheckable());

        const auto click = [&](const QString& text) {
            item(text)->trigger();
            return menu.device();
        };
        QCOMPARE(click("CUDA:1"), "cuda:1");
        QVERIFY(!item("CPU")->isChecked());
        QCOMPARE(click("CUDA:0"), "cuda:0,cuda:1");
        QCOMPARE(menu.title(), "Device: 2 × CUDA");
        QCOMPARE(click("OPENCL:0"), "opencl:0");
        QCOMPARE(click("OPENCL:0"), "cpu");
        QCOMPARE(click("CPU"), "cpu");
        QVERIFY(item("CPU")->isChecked());
    }

private:
    test::Scratch m_home;
};

STRATA_TEST(DeviceMenuTest)
#include "DeviceMenuTest.moc"
