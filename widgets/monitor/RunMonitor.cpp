#include "monitor/RunMonitor.h"

#include "common/Controls.h"
#include "diagnostics/Diagnosis.h"
#include "monitor/ContinuationForm.h"
#include "monitor/FindingCard.h"
#include "monitor/MaskStrip.h"
#include "monitor/RateForm.h"
#include "monitor/RunActions.h"
#include "monitor/RunCurves.h"
#include "monitor/RunHeader.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "session/RunText.h"
#include "snapshots/SnapshotView.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

namespace strata {
namespace {

QPushButton* buttonFor(QAction* action, QWidget* parent)
{
    auto* button = new QPushButton(action->iconText(), parent);
    button->setProperty("role", "compact");
    const auto follow = [action, button] {
        button->setToolTip(action->toolTip());
        button->setEnabled(action->isEnabled());
        button->setHidden(!action->isVisible());
    };
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::changed, button, follow);
    follow();
    return button;
}

} // namespace

RunMonitor::RunMonitor(const Document* document, RunSession* session, QWidget* parent)
    : QWidget(parent),
      m_session(session),
      m_actions(new RunActions(session, this)),
      m_header(new RunHeader),
      m_trouble(new Notice(this)),
      m_finding(new FindingCard(this)),
      m_tabs(new QTabBar(this)),
      m_curves(new RunCurves),
      m_inside(new SnapshotView),
      m_masks(new MaskStrip(this))
{
    m_trouble->setObjectName("runFailure");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::radius);
    layout->addWidget(m_header);
    layout->addLayout(createBar());
    layout->addWidget(m_trouble);
    layout->addWidget(m_finding);
    addForms(document, layout);

    auto* views = new QStackedWidget;
    layout->addWidget(views, 1);
    layout->addWidget(m_masks);
    views->addWidget(m_curves);
    views->addWidget(m_inside);
    // A finding and a form must find room on a small screen, at the charts' cost.
    views->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);

    connect(m_tabs, &QTabBar::currentChanged, views, &QStackedWidget::setCurrentIndex);
    connect(m_curves, &RunCurves::findingChosen, this, &RunMonitor::showFinding);
    connect(session, &RunSession::shownChanged, this, &RunMonitor::showRun);
    connect(session, &RunSession::shownMeasured, m_curves, &RunCurves::extendLines);
    connect(session, &RunSession::shownAdvanced, this, &RunMonitor::catchUp);
    connect(session->list(), &RunListModel::dataChanged, this, &RunMonitor::showName);
    connect(session->list(), &RunListModel::modelReset, this, &RunMonitor::showName);
}

QHBoxLayout* RunMonitor::createBar()
{
    m_tabs->setObjectName("runViews");
    m_tabs->setAccessibleName(tr("View of the run"));
    m_tabs->setUsesScrollButtons(false);
    m_tabs->addTab(tr("Curves"));
    m_tabs->addTab(tr("Inside"));
    auto* bar = new QHBoxLayout;
    bar->setSpacing(spacing::tight);
    bar->addWidget(m_tabs);
    bar->addStretch();
    for (QAction* action : m_actions->all())
        bar->addWidget(buttonFor(action, this));
    return bar;
}

void RunMonitor::addForms(const Document* document, QLayout* layout)
{
    const auto add = [&](auto* form, void (RunActions::*requested)()) {
        layout->addWidget(form);
        m_forms << form;
        connect(m_actions, requested, this, [this, form] {
            closeForms();
            emit asked();
            form->ask();
        });
    };
    add(new RateForm(m_session), &RunActions::rateRequested);
    add(new ContinuationForm(Origin::Way::Resume, document, m_session), &RunActions::extensionRequested);
    add(new ContinuationForm(Origin::Way::Fork, document, m_session), &RunActions::forkRequested);
}

void RunMonitor::closeForms()
{
    for (InlineForm* form : m_forms)
        form->hide();
}

void RunMonitor::showRun()
{
    closeForms();
    m_finding->hide();
    m_messagesSeen = 0;
    m_curves->setRun(m_session->shown());
    showName();
    catchUp();
}

void RunMonitor::showName()
{
    if (m_session->shown())
        m_header->setName(m_session->list()->nameOf(m_session->shown()->folder));
}

void RunMonitor::catchUp()
{
    const RunData* run = m_session->shown().get();
    if (run == nullptr)
        return;
    if (std::exchange(m_wasTraining, run->isTraining()) != run->isTraining())
        closeForms();
    m_header->showRun(*run);
    m_curves->catchUp();
    m_masks->showRun(*run);
    m_inside->setSnapshots(run->snapshots);
    for (; m_messagesSeen < run->messages.size(); ++m_messagesSeen) {
        const RunMessage& message = run->messages[m_messagesSeen];
        if (message.isFinding() && message.level != RunMessage::Level::Note && !isWithdrawn(message, run->messages))
            showFinding(message);
        else if (message.topic == std::string(withdrawnPrefix) + m_finding->topic() ||
                 (message.topic == recalibratedTopic && m_finding->topic() == topicName(Topic::BatchNormGap)))
            m_finding->hide();
    }
    showTrouble();
}

void RunMonitor::showTrouble()
{
    const RunData& run = *m_session->shown();
    const bool isExplained = run.record.state == RunState::Diverged &&
                             std::ranges::count(run.messages, topicName(Topic::Divergence), &RunMessage::topic) > 0;
    if (run.progress && run.progress->waitsForSpace)
        m_trouble->showMessage(
            Notice::Kind::Warning,
            tr("The disk is full, so the run is paused. It goes on by itself once there is room in %1.")
                .arg(QString::fromStdString(run.folder.parent_path().string())));
    else if (RunText::isInterrupted(run.record))
        m_trouble->showMessage(Notice::Kind::Warning, tr("The program that trained this run ended without closing it. "
                                                         "Resume goes on from its last checkpoint."));
    else if (!run.record.failure.empty() && !isExplained)
        m_trouble->showMessage(Notice::Kind::Error, QString::fromStdString(run.record.failure));
    else
        m_trouble->clear();
}

void RunMonitor::showFinding(const RunMessage& finding)
{
    m_finding->showFinding(finding, m_actions->remedyFor(finding));
}

} // namespace strata
