#include "monitor/InlineForm.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "common/ValueEdit.h"

#include <QGridLayout>
#include <QKeyEvent>
#include <QPushButton>

namespace strata {

InlineForm::InlineForm(const char* name, const QString& command, QWidget* parent)
    : QFrame(parent),
      m_fields(new QGridLayout),
      m_outlook(new PlainLabel),
      m_confirm(new QPushButton(command)),
      m_cancel(new QPushButton(tr("Cancel")))
{
    setObjectName(name);
    setProperty("role", "card");
    m_outlook->setObjectName("outlook");
    m_outlook->setWordWrap(true);
    m_outlook->setMinimumWidth(1);
    m_confirm->setObjectName("confirm");
    m_confirm->setProperty("role", "primary");
    connect(m_cancel, &QPushButton::clicked, this, &QWidget::hide);
    connect(m_confirm, &QPushButton::clicked, this, [this] {
        hide();
        carryOut();
    });

    m_fields->setHorizontalSpacing(spacing::wide);
    m_fields->setVerticalSpacing(2);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    layout->setSpacing(spacing::normal);
    layout->addLayout(m_fields, 0, 0, Qt::AlignLeft);
    layout->addWidget(m_confirm, 0, 1, Qt::AlignBottom);
    layout->addWidget(m_cancel, 0, 2, Qt::AlignBottom);
    layout->addWidget(m_outlook, 1, 0, 1, 3);
    layout->setColumnStretch(0, 1);
    hide();
}

void InlineForm::addField(const QString& label, QWidget* field)
{
    const int column = static_cast<int>(m_controls.size());
    m_fields->addWidget(new PlainLabel(label, PlainLabel::Role::Muted), 0, column);
    m_fields->addWidget(field, 1, column);
    const auto* value = qobject_cast<ValueEdit*>(field);
    m_controls << (value ? value->control() : field);
    m_controls.back()->setAccessibleName(label);
    setTabOrder(m_controls.back(), m_confirm);
    setTabOrder(m_confirm, m_cancel);
}

ValueEdit* InlineForm::addValue(const Setting& setting)
{
    ValueEdit* value = ValueEdit::create(setting, this);
    value->setFixedWidth(96);
    value->setToolTip(QString::fromStdString(setting.help));
    addField(QString::fromStdString(setting.label), value);
    m_values << value;
    connect(value, &ValueEdit::valueEdited, this, &InlineForm::review);
    connect(value, &ValueEdit::errorChanged, this, &InlineForm::review);
    return value;
}

void InlineForm::relabel(ValueEdit* value, const QString& label)
{
    const int column = static_cast<int>(m_controls.indexOf(value->control()));
    static_cast<QLabel*>(m_fields->itemAtPosition(0, column)->widget())->setText(label);
    value->control()->setAccessibleName(label);
}

void InlineForm::open()
{
    show();
    review();
    m_controls.front()->setFocus(Qt::TabFocusReason);
}

void InlineForm::review()
{
    if (isHidden())
        return;
    const auto faulty = std::ranges::find_if(m_values, [](ValueEdit* value) { return !value->error().isEmpty(); });
    const Outlook seen = faulty == m_values.end() ? outlook() : Outlook{(*faulty)->error(), false};
    m_outlook->setText(seen.text);
    m_outlook->setRole(seen.isPossible ? PlainLabel::Role::Muted : PlainLabel::Role::Error);
    m_confirm->setEnabled(seen.isPossible);
}

void InlineForm::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape)
        hide();
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        (m_cancel->hasFocus() ? m_cancel : m_confirm)->click();
    else
        QFrame::keyPressEvent(event);
}

} // namespace strata
