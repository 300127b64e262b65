#include "monitor/FindingCard.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "monitor/MessageText.h"
#include "session/FieldNames.h"

#include <QAction>
#include <QGridLayout>
#include <QPushButton>
#include <QToolButton>

namespace strata {

FindingCard::FindingCard(QWidget* parent)
    : QFrame(parent),
      m_text(new PlainLabel({}, PlainLabel::Role::Heading)),
      m_evidence(new PlainLabel),
      m_advice(new PlainLabel),
      m_button(new QPushButton)
{
    setObjectName("finding");
    for (QLabel* label : {m_text, m_evidence, m_advice}) {
        label->setWordWrap(true);
        label->setMinimumWidth(1);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    m_button->setObjectName("remedy");
    m_button->setProperty("role", "primary");
    connect(m_button, &QPushButton::clicked, this, [this] { m_remedy->trigger(); });
    auto* dismiss = new QToolButton;
    dismiss->setIcon(icon("close", &Colours::mutedText));
    dismiss->setAccessibleName(tr("Dismiss"));
    dismiss->setToolTip(tr("Dismiss. A click on its message brings it back."));
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);

    auto* last = new QHBoxLayout;
    last->setSpacing(spacing::wide);
    last->addWidget(m_advice, 1);
    last->addWidget(m_button, 0, Qt::AlignBottom);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::tight, spacing::normal, spacing::normal);
    layout->setVerticalSpacing(2);
    layout->addWidget(m_text, 0, 0);
    layout->addWidget(dismiss, 0, 1, Qt::AlignTop);
    layout->addWidget(m_evidence, 1, 0, 1, 2);
    layout->addLayout(last, 2, 0, 1, 2);
    layout->setColumnStretch(0, 1);
    hide();
}

void FindingCard::showFinding(const RunMessage& finding, QAction* remedy)
{
    m_topic = finding.topic;
    setStyleProperty(this, "notice", finding.level == RunMessage::Level::Error ? "error" : "warning");
    m_text->setText(MessageText::line(finding));
    m_evidence->setText(QString::fromStdString(finding.evidence));
    m_advice->setText(withFieldNames(QString::fromStdString(finding.advice)));
    setAccessibleName(m_text->text());

    if (m_remedy != nullptr)
        m_remedy->disconnect(this);
    m_remedy = remedy;
    if (m_remedy != nullptr)
        connect(m_remedy, &QAction::changed, this, &FindingCard::followRemedy);
    followRemedy();
    show();
}

void FindingCard::followRemedy()
{
    m_button->setVisible(m_remedy != nullptr && m_remedy->isVisible());
    if (m_remedy == nullptr)
        return;
    m_button->setText(m_remedy->iconText());
    m_button->setToolTip(m_remedy->toolTip());
    m_button->setEnabled(m_remedy->isEnabled());
}

} // namespace strata
