#include "session/ProgressRow.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "session/ProgressTask.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>

namespace strata {

ProgressRow::ProgressRow(QWidget* parent)
    : QWidget(parent), m_text(new PlainLabel({}, PlainLabel::Role::Muted)), m_bar(new QProgressBar)
{
    auto* cancel = new QPushButton(tr("Cancel"));
    cancel->setObjectName("cancel");
    m_text->setMinimumWidth(1);
    m_bar->setAccessibleName(tr("Progress"));
    m_bar->setFixedWidth(180);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::wide);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_bar);
    layout->addWidget(cancel);
    connect(cancel, &QPushButton::clicked, this, &ProgressRow::cancelled);
    hide();
}

void ProgressRow::follow(ProgressTask* task)
{
    connect(task, &ProgressTask::runningChanged, this, [this](bool running) {
        setProgress(tr("Starting"), -1);
        setVisible(running);
    });
    connect(task, &ProgressTask::progressed, this, &ProgressRow::setProgress);
    connect(this, &ProgressRow::cancelled, task, &ProgressTask::cancel);
}

void ProgressRow::setProgress(const QString& text, double share)
{
    constexpr int steps = 1000;
    m_text->setText(text);
    m_bar->setRange(0, share < 0 ? 0 : steps);
    m_bar->setValue(static_cast<int>(share * steps));
}

} // namespace strata
