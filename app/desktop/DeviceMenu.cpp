#include "desktop/DeviceMenu.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/Theme.h"
#include "core/Machine.h"
#include "core/Text.h"
#include "desktop/Preferences.h"
#include "session/BackgroundTask.h"

#include <QActionGroup>
#include <QWidgetAction>

#include <set>

namespace strata {
namespace {

QString threadsText(int threads)
{
    return QString::fromStdString(counted(threads, "thread"));
}

QString driverOf(const QAction* device)
{
    return device->data().toString().section(':', 0, 0);
}

} // namespace

DeviceMenu::DeviceMenu(QWidget* parent, const Search& search)
    : QMenu(parent), m_threads(usableCores()), m_separator(addSeparator())
{
    if (const int preferred = preferences::threads(); preferred > 0 && preferred < m_threads)
        m_threads = preferred;
    setIcon(strata::icon("device"));
    addThreadCounts();
    retitle();
    // Finding devices loads their drivers, which those who never open this menu should not pay for.
    connect(this, &QMenu::aboutToShow, this, [this, search] { findDevices(search); }, Qt::SingleShotConnection);
}

void DeviceMenu::findDevices(const Search& search)
{
    QAction* note = addNote(tr("Looking for devices…"));
    auto* task = new BackgroundTask(this);
    connect(task, &BackgroundTask::failed, this, [this, note](const QString& reason) {
        delete note;
        addNote(reason);
    });
    task->run([search](const auto&) { return search(); },
              [this, note](const std::vector<Device>& devices) {
                  delete note;
                  addDevices(devices);
              });
}

QAction* DeviceMenu::addNote(const QString& text)
{
    // A label, as advice runs to several lines and holds commands to copy.
    constexpr int widthInLetters = 64;
    auto* label = new PlainLabel(text, PlainLabel::Role::Muted);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setContentsMargins(spacing::section, spacing::tight, spacing::section, spacing::tight);
    label->setWordWrap(true);
    const int width = widthInLetters * fontMetrics().averageCharWidth();
    label->setFixedSize(width, label->heightForWidth(width));
    auto* note = new QWidgetAction(this);
    note->setText(text);
    note->setDefaultWidget(label);
    insertAction(m_separator, note);
    return note;
}

void DeviceMenu::addDevices(const std::vector<Device>& devices)
{
    bool canCombine = false;
    for (const Device& found : devices) {
        const QString id = QString::fromStdString(found.id);
        const QString name = QString::fromStdString(found.description);
        if (!found.problem.empty()) {
            addNote(tr("%1: %2").arg(name, QString::fromStdString(found.problem)));
            continue;
        }
        const QString memory = QString::fromStdString(formatBytes(found.memory));
        auto* action = new QAction(plainMenuText(tr("%1: %2, %3").arg(id.toUpper(), name, memory)), this);
        action->setData(id);
        action->setCheckable(true);
        action->setChecked(found.id == m_device);
        connect(action, &QAction::triggered, this, [this, action] { choose(action); });
        insertAction(m_separator, action);
        canCombine = canCombine || (!m_choices.isEmpty() && driverOf(m_choices.back()) == driverOf(action));
        m_choices.append(action);
    }
    if (canCombine)
        addNote(tr("Tick several cards to share each batch among them"));
}

/// Only devices of one driver go together, since another driver may list the same card.
void DeviceMenu::choose(const QAction* toggled)
{
    QStringList ids;
    for (QAction* action : std::as_const(m_choices)) {
        action->setChecked(action->isChecked() && driverOf(action) == driverOf(toggled));
        if (action->isChecked())
            ids.append(action->data().toString());
    }
    if (ids.isEmpty()) {
        m_choices.front()->setChecked(true);
        ids.append(m_choices.front()->data().toString());
    }
    m_device = ids.join(',').toStdString();
    retitle();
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
    if (const qsizetype count = name.count(',') + 1; count > 1)
        setTitle(tr("Device: %1 × %2").arg(count).arg(name.section(':', 0, 0)));
    else
        setTitle(tr("Device: %1").arg(m_device == "cpu" ? name + ", " + threadsText(m_threads) : name));
}

} // namespace strata
