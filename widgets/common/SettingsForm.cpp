#include "common/SettingsForm.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "common/UnsetWords.h"
#include "common/ValueEdit.h"

#include <QGridLayout>
#include <QLineEdit>

#include <algorithm>

namespace strata {

namespace {

QString asSentence(QString text)
{
    if (text.isEmpty())
        return text;
    text[0] = text[0].toUpper();
    return text.endsWith('.') || text.endsWith('?') ? text : text + '.';
}

} // namespace

SettingsForm::SettingsForm(QWidget* parent) : QWidget(parent), m_layout(new QGridLayout(this))
{
    m_layout->setContentsMargins({});
    m_layout->setHorizontalSpacing(spacing::normal);
    m_layout->setVerticalSpacing(spacing::tight);
    m_layout->setColumnStretch(1, 1);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
}

void SettingsForm::setSettings(const Settings& settings, const std::vector<std::string>& keys)
{
    m_settings = settings;
    std::vector<const Setting*> shown;
    for (const std::string& key : keys) {
        if (const Setting* setting = settings.schema().find(key))
            shown.push_back(setting);
    }
    if (keys.empty()) {
        for (const Setting& setting : settings.schema().settings)
            shown.push_back(&setting);
    }
    // A field that is being typed in stays where it is, though emptying it may have made it idle.
    const auto typed = std::ranges::find_if(m_rows, [](const Row& row) { return row.edit->control()->hasFocus(); });
    if (typed != m_rows.end() && settings.schema().find(typed->edit->setting().key) == &typed->edit->setting() &&
        qobject_cast<QLineEdit*>(typed->edit->control()) && std::ranges::count(shown, &typed->edit->setting()) == 0)
        shown.insert(shown.begin() + std::min(typed - m_rows.begin(), std::ssize(shown)), &typed->edit->setting());
    if (!std::ranges::equal(shown, m_rows, {}, {}, [](const Row& row) { return &row.edit->setting(); }))
        rebuild(shown);
    for (const Row& row : m_rows) {
        const std::string& key = row.edit->setting().key;
        row.edit->setValue(m_settings->value(key), m_settings->formula(key));
    }
}

void SettingsForm::showInForce(const Settings& resolved)
{
    for (const Row& row : m_rows) {
        const Setting& setting = row.edit->setting();
        if (auto* line = qobject_cast<QLineEdit*>(row.edit->control()); line && setting.initial == Value())
            line->setPlaceholderText(resolved.has(setting.key)
                                         ? QString::fromStdString(formatValue(resolved.value(setting.key)))
                                         : unsetWords(setting));
    }
}

void SettingsForm::setProblems(const std::map<std::string, std::string>& problems)
{
    m_problems = problems;
    for (const Row& row : m_rows)
        showMessage(row);
}

void SettingsForm::setFolder(const std::filesystem::path& folder)
{
    m_folder = folder;
    for (const Row& row : m_rows)
        row.edit->setFolder(folder);
}

void SettingsForm::setSuggestions(std::string_view key, const QStringList& suggestions)
{
    if (const Row* row = find(key))
        row->edit->setSuggestions(suggestions);
}

void SettingsForm::setLinkChoices(std::string_view key, const LinkChoices& choices)
{
    if (const Row* row = find(key))
        row->edit->setLinkChoices(choices);
}

void SettingsForm::setVariables(const std::optional<Variables>& variables)
{
    m_variables = variables;
    for (const Row& row : m_rows)
        row.edit->setVariables(variables);
}

QWidget* SettingsForm::field(std::string_view key) const
{
    const Row* row = find(key);
    return row ? row->edit->control() : nullptr;
}

QString SettingsForm::message(std::string_view key) const
{
    const Row* row = find(key);
    return row ? row->message->text() : QString();
}

SettingsForm::Row SettingsForm::createRow(const Setting& setting)
{
    const Row row{.label = new PlainLabel(QString::fromStdString(setting.label), PlainLabel::Role::Body, this),
                  .edit = ValueEdit::create(setting, this),
                  .message = new PlainLabel({}, PlainLabel::Role::Error, this)};
    const QString help = plainToolTip(QString::fromStdString(setting.help));
    row.label->setToolTip(help);
    row.label->setFixedWidth(labelWidth);
    row.label->setWordWrap(row.label->fontMetrics().horizontalAdvance(row.label->text()) > labelWidth);
    row.edit->setToolTip(help);
    row.edit->setFolder(m_folder);
    row.edit->setVariables(m_variables);
    row.message->setWordWrap(true);
    row.message->setMinimumWidth(1);

    connect(row.edit, &ValueEdit::errorChanged, this, [this, row] {
        showMessage(row);
        emit errorChanged(QString::fromStdString(row.edit->setting().key));
    });
    connect(row.edit, &ValueEdit::valueEdited, this, [this, row] {
        row.edit->workedValue().storeIn(*m_settings, row.edit->setting().key);
        emit edited(QString::fromStdString(row.edit->setting().key));
    });
    return row;
}

void SettingsForm::rebuild(const std::vector<const Setting*>& shown)
{
    while (m_layout->count() > 0)
        delete m_layout->takeAt(0);

    // A row that stays is kept, and one that goes is deleted later: its own edit may be what brought us here.
    std::vector<Row> old = std::exchange(m_rows, {});
    for (const Setting* setting : shown) {
        const auto kept = std::ranges::find(old, setting, [](const Row& row) { return &row.edit->setting(); });
        m_rows.push_back(kept == old.end() ? createRow(*setting) : *kept);
        if (kept != old.end())
            old.erase(kept);
    }
    for (const Row& row : old) {
        row.edit->disconnect(this);
        row.edit->control()->setObjectName({});
        for (QWidget* widget : std::initializer_list<QWidget*>{row.label, row.edit, row.message}) {
            widget->hide();
            widget->deleteLater();
        }
    }

    // New widgets come last in the window's tab order. The form, made focusable for a moment, marks their place.
    setFocusPolicy(Qt::ClickFocus);
    QWidget* previous = this;
    int line = 0;
    for (const Row& row : m_rows) {
        // A list of links grows downwards, and its label stays beside the first.
        const bool grows = row.edit->setting().kind == SettingKind::Links;
        row.label->setContentsMargins(0, grows ? spacing::tight + 1 : 0, 0, 0);
        m_layout->addWidget(row.label, line, 0, grows ? Qt::AlignTop : Qt::Alignment());
        m_layout->addWidget(row.edit, line++, 1);
        m_layout->addWidget(row.message, line++, 0, 1, 2);
        row.label->show();
        row.edit->show();
        showMessage(row);
        for (QWidget* part : row.edit->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            if (part->focusPolicy() & Qt::TabFocus)
                setTabOrder(std::exchange(previous, part), part);
        }
    }
    setFocusPolicy(Qt::NoFocus);
}

void SettingsForm::showMessage(const Row& row)
{
    const Setting& setting = row.edit->setting();
    QString text;
    if (!row.edit->error().isEmpty())
        text = (asSentence(row.edit->error()) + ' ' + QString::fromStdString(setting.help)).trimmed();
    else if (const auto problem = m_problems.find(setting.key); problem != m_problems.end())
        text = QString::fromStdString(problem->second);
    if (text.isEmpty() != row.message->text().isEmpty())
        setStyleProperty(row.edit->control(), "problem", !text.isEmpty());
    row.message->setText(text);
    row.message->setVisible(!text.isEmpty());
}

const SettingsForm::Row* SettingsForm::find(std::string_view key) const
{
    const auto row = std::ranges::find_if(m_rows, [&](const Row& one) { return one.edit->setting().key == key; });
    return row == m_rows.end() ? nullptr : &*row;
}

} // namespace strata
