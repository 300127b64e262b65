#include "desktop/DeviceMenu.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "compute/Devices.h"
#include "core/Machine.h"
#include "core/Text.h"
#include "desktop/Preferences.h"
#include "session/BackgroundTask.h"

#include <QActionGroup>

#include <set>

namespace strata {
namespace {

QString threadsText(int threads)
{
    return QString::fromStdString(counted(threads, "thread"));
}

} // namespace

DeviceMenu::DeviceMenu(QWidget* parent) : QMenu(parent), m_threads(usableCores()), m_separator(addSeparator())
{
    if (const int preferred = preferences::threads(); preferred > 0 && preferred < m_threads)
        m_threads = preferred;
    setIcon(strata::icon("device"));
    addThreadCounts();
    retitle();

    // Finding devices loads their libraries and wakes their drivers.
    auto* search = new BackgroundTask(this);
    connect(search, &BackgroundTask::failed, this, [this](const QString& reason) {
        auto* note = new QAction(plainMenuText(reason), this);
        note->setEnabled(false);
        insertAction(m_separator, note);
    });
    search->run([](const auto&) { return listDevices(); },
                [this](const std::vector<Device>& devices) { addDevices(devices); });
}

void DeviceMenu::addDevices(const std::vector<Device>& devices)
{
    auto* group = new QActionGroup(this);
    for (const Device& found : devices) {
        QAction* action = group->addAction(plainMenuText(QString::fromStdString(found.description)));
        action->setCheckable(true);
        action->setChecked(found.id == m_device);
        connect(action, &QAction::triggered, this, [this, id = found.id] {
            m_device = id;
            retitle();
        });
    }
    insertActions(m_separator, group->actions());
}

void DeviceMenu::addThreadCounts()
{
    const int cores = usableCores();
    auto* group = new QActionGroup(this);
    for (const int count : std::set<int, std::greater<>>{cores, cores - 1, cores / 2, cores / 4, 1, m_threads}) {
        if (count < 1)
            continue;
        QAction* action =
            group->addAction(count == cores ? tr("%1, on every core").arg(threadsText(count)) : threadsText(count));
        action->setCheckable(true);
        action->setChecked(count == m_threads);
        connect(action, &QAction::triggered, this, [this, count, cores] {
            m_threads = count;
            preferences::setThreads(count == cores ? 0 : count);
            retitle();
        });
    }
    addActions(group->actions());
}

void DeviceMenu::retitle()
{
    const QString name = QString::fromStdString(m_device).toUpper();
    setTitle(tr("Device: %1").arg(m_device == "cpu" ? name + ", " + threadsText(m_threads) : name));
}

} // namespace strata
