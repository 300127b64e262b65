#include "window/Desk.h"

#include "charts/LineChart.h"
#include "editor/StackView.h"
#include "monitor/RunOutline.h"
#include "runner/Runner.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QSettings>
#include <QTimer>

#include <random>

namespace strata::test {
namespace {

constexpr auto tinyExperiment = R"({
  "format": 1,
  "model": {"input": [8, 8, 1], "layers": [
    {"type": "conv", "name": "conv", "filters": 4, "kernel": 3},
    {"type": "relu", "name": "relu"},
    {"type": "flatten", "name": "flatten"},
    {"type": "dense", "name": "scores", "units": 3}
  ]},
  "data": {"train": "tiny-images-idx3-ubyte", "validation": 0.2},
  "training": {"learning_rate": 0.01, "batch_size": 16, "epochs": 4}
})";

/// Noise, with a bright row that tells the class.
void writeTinyData(const Scratch& scratch)
{
    constexpr char count = 120;
    constexpr char side = 8;
    std::string images{0, 0, 8, 3, 0, 0, 0, count, 0, 0, 0, side, 0, 0, 0, side};
    std::string labels{0, 0, 8, 1, 0, 0, 0, count};
    std::mt19937 random(1);
    for (int sample = 0; sample < count; ++sample) {
        const int label = sample % 3;
        labels += static_cast<char>(label);
        for (int pixel = 0; pixel < side * side; ++pixel)
            images += static_cast<char>(random() % 100 + (pixel / side == 3 * label ? 150 : 0));
    }
    scratch.write("tiny-images-idx3-ubyte", images);
    scratch.write("tiny-labels-idx1-ubyte", labels);
}

} // namespace

Desk::Desk()
{
    QCoreApplication::setOrganizationName("strata");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, path("config"));
    qputenv("XDG_STATE_HOME", path("state").toUtf8());
    writeTinyData(m_scratch);
    m_scratch.write("tiny.json", tinyExperiment);
    restart();
    m_window->openPaths({path("tiny.json")});
}

void Desk::restart()
{
    m_window.reset();
    m_window = std::make_unique<MainWindow>(m_scratch / "runs");
    m_window->resize(1280, 720);
    m_window->show();
    QVERIFY(QTest::qWaitForWindowActive(m_window.get()));
}

QWidget* Desk::page()
{
    return m_window->findChild<QTabWidget*>("pages")->currentWidget();
}

void Desk::showPage(const QString& title)
{
    auto& pages = find<QTabWidget>("pages");
    for (int index = 0; index < pages.count(); ++index) {
        if (pages.tabText(index) == title)
            pages.setCurrentIndex(index);
    }
}

void Desk::trigger(const QString& action)
{
    QVERIFY2(find<QAction>(action).isEnabled(), qPrintable(action));
    find<QAction>(action).trigger();
}

void Desk::type(const QString& field, const QString& text)
{
    auto& edit = find<QWidget>(field);
    edit.setFocus();
    QTest::keyClick(&edit, Qt::Key_A, Qt::ControlModifier);
    if (text.isEmpty())
        QTest::keyClick(&edit, Qt::Key_Delete);
    QTest::keyClicks(&edit, text);
}

void Desk::choose(const QString& comboBox, const QString& data)
{
    auto& box = find<QComboBox>(comboBox);
    const int wanted = box.findData(data);
    QVERIFY2(wanted >= 0, qPrintable(data));
    for (int presses = 0; presses < box.count() && box.currentIndex() != wanted; ++presses)
        QTest::keyClick(&box, wanted > box.currentIndex() ? Qt::Key_Down : Qt::Key_Up);
}

void Desk::selectLayer(int index)
{
    showPage("Model");
    page()->findChild<StackView*>()->selectLayers({{index}});
}

void Desk::clickRun(int row)
{
    auto& runs = find<QListView>("runs");
    const RunListModel* list = m_window->session()->list();
    QTRY_VERIFY(list->rowCount() > row);
    const std::filesystem::path name = list->run(row).folder.filename();
    const QModelIndex index = static_cast<RunOutline*>(runs.model())->reveal(list->run(row).folder);
    QTest::mouseClick(runs.viewport(), Qt::LeftButton, {}, runs.visualRect(index).center());
    QTRY_VERIFY(m_window->session()->shown() && m_window->session()->shown()->folder.filename() == name);
}

void Desk::answer(QMessageBox::StandardButton button)
{
    auto* timer = new QTimer(m_window.get());
    QObject::connect(timer, &QTimer::timeout, timer, [this, timer, button] {
        const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
        if (box && box->button(button)) {
            ++m_asked;
            timer->stop();
            box->button(button)->click();
        }
    });
    timer->start(5);
}

void Desk::trainToTheEnd()
{
    trigger("train");
    waitUntilIdle();
}

void Desk::waitUntilIdle()
{
    QTRY_VERIFY_WITH_TIMEOUT(isIdle(), 60'000);
}

bool Desk::isIdle()
{
    return m_window->session()->runner()->state() == Runner::State::Idle;
}

QString Desk::label(const QString& name)
{
    return find<QLabel>(name).text();
}

std::string Desk::pageText()
{
    std::string text;
    for (const QLabel* shown : page()->findChildren<QLabel*>()) {
        if (shown->isVisibleTo(page()))
            text += shown->text().toStdString() + '\n';
    }
    return text;
}

const Chart& Desk::chart(const QString& name)
{
    return find<LineChart>(name).chart();
}

std::vector<ChartPoint> Desk::line(const QString& chartName, const QString& lineLabel)
{
    const ChartLine* found = chart(chartName).find(lineLabel);
    return found ? found->raw.points() : std::vector<ChartPoint>();
}

} // namespace strata::test
