#include "dataset/SettingsList.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/SettingsForm.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

namespace strata {

namespace {

QToolButton* smallButton(const char* iconName, const QString& name)
{
    auto* button = new QToolButton;
    button->setObjectName(iconName);
    button->setIcon(icon(iconName, &Colours::mutedText));
    button->setIconSize({14, 14});
    button->setAccessibleName(name);
    button->setToolTip(name);
    return button;
}

} // namespace

std::map<std::string, std::string> problemsUnder(const std::vector<DataProblem>& problems, const std::string& prefix)
{
    std::map<std::string, std::string> found;
    for (const DataProblem& problem : problems) {
        if (problem.setting.starts_with(prefix))
            found[problem.setting.substr(prefix.size())] = problem.message;
    }
    return found;
}

SettingsList::SettingsList(std::string key, const std::vector<const Schema*>& catalogue, const QString& addText,
                           QWidget* parent)
    : QWidget(parent), m_key(std::move(key)), m_layout(new QVBoxLayout(this))
{
    setObjectName(QString::fromStdString(m_key));
    auto* add = new QPushButton(icon("add"), addText);
    auto* menu = new QMenu(this);
    menu->setToolTipsVisible(true);
    for (const Schema* schema : catalogue) {
        QAction* action = menu->addAction(QString::fromStdString(schema->title), this, [this, schema] {
            change([&](std::vector<Settings>& items) { items.emplace_back(*schema); });
        });
        action->setObjectName(QString::fromStdString(schema->type));
        action->setToolTip(QString::fromStdString(schema->help));
    }
    connect(add, &QPushButton::clicked, this, [add, menu] {
        if (menu->actions().size() == 1)
            menu->actions().constFirst()->trigger();
        else
            menu->popup(add->mapToGlobal(add->rect().bottomLeft()));
    });
    m_layout->setContentsMargins({});
    m_layout->setSpacing(spacing::normal);
    m_layout->addWidget(add, 0, Qt::AlignLeft);
}

void SettingsList::setItems(const std::vector<Settings>& items, const std::vector<DataProblem>& problems)
{
    m_items = items;
    while (m_cards.size() < items.size())
        m_cards.push_back(createCard(m_cards.size()));
    for (std::size_t at = 0; at < m_cards.size(); ++at) {
        const Card& card = m_cards[at];
        card.frame->setVisible(at < items.size());
        if (at >= items.size())
            continue;
        card.title->setText(QString::fromStdString(items[at].schema().title));
        card.title->setToolTip(QString::fromStdString(items[at].schema().help));
        card.up->setEnabled(at > 0);
        card.down->setEnabled(at + 1 < items.size());
        card.form->setSettings(items[at]);
        card.form->setProblems(problemsUnder(problems, m_key + "[" + std::to_string(at) + "]."));
    }
}

SettingsList::Card SettingsList::createCard(std::size_t index)
{
    const Card card{.frame = new QFrame,
                    .title = new PlainLabel({}, PlainLabel::Role::Heading),
                    .up = smallButton("up", tr("Move up")),
                    .down = smallButton("down", tr("Move down")),
                    .form = new SettingsForm};
    QToolButton* remove = smallButton("close", tr("Remove"));
    card.frame->setProperty("role", "card");
    auto* head = new QHBoxLayout;
    head->setSpacing(0);
    head->addWidget(card.title, 1);
    head->addWidget(card.up);
    head->addWidget(card.down);
    head->addWidget(remove);
    auto* layout = new QVBoxLayout(card.frame);
    layout->setContentsMargins(spacing::normal, spacing::tight, spacing::normal, spacing::normal);
    layout->setSpacing(spacing::tight);
    layout->addLayout(head);
    layout->addWidget(card.form);
    m_layout->addWidget(card.frame);

    const auto swapWith = [this, index](std::size_t other) {
        change([&](std::vector<Settings>& items) { std::swap(items[index], items[other]); });
    };
    connect(card.up, &QToolButton::clicked, this, [=] { swapWith(index - 1); });
    connect(card.down, &QToolButton::clicked, this, [=] { swapWith(index + 1); });
    connect(remove, &QToolButton::clicked, this, [this, index] {
        change([&](std::vector<Settings>& items) { items.erase(items.begin() + static_cast<std::ptrdiff_t>(index)); });
    });
    connect(card.form, &SettingsForm::edited, this, [this, index, form = card.form](const QString& key) {
        change([&](std::vector<Settings>& items) { items[index] = form->settings(); },
               QString("%1 %2 %3").arg(objectName(), QString::number(index), key));
    });
    return card;
}

void SettingsList::change(const std::function<void(std::vector<Settings>&)>& edit, const QString& field)
{
    std::vector<Settings> items = m_items;
    edit(items);
    emit edited(items, field);
}

} // namespace strata
