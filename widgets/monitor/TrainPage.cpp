#include "monitor/TrainPage.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "monitor/RateTestPanel.h"
#include "monitor/RunActions.h"
#include "monitor/RunMonitor.h"
#include "monitor/TrainingForm.h"
#include "runs/RateTest.h"
#include "session/Document.h"
#include "session/FieldNames.h"
#include "session/RunSession.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace strata {

namespace {

enum View { EmptyView, MonitorView, RateTestView };

} // namespace

TrainPage::TrainPage(Document* document, RunSession* session, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_session(session),
      m_stack(new QStackedWidget),
      m_monitor(new RunMonitor(document, session)),
      m_rateTest(new RateTestPanel)
{
    auto* form = new TrainingForm(document);
    connect(form, &TrainingForm::rateTestRequested, this, &TrainPage::testRates);
    auto* problem = new Notice;
    problem->setObjectName("trainProblem");
    problem->setDismissible(true);
    connect(session, &RunSession::failed, problem, [this, problem](const QString& message) {
        m_pageToMend = pageToMend(message);
        problem->showMessage(Notice::Kind::Error, withFieldNames(message),
                             m_pageToMend.isEmpty() || m_pageToMend == "Train" ? QString()
                                                                               : tr("Go to %1").arg(m_pageToMend));
    });
    connect(problem, &Notice::actionChosen, this, [this] { emit pageRequested(m_pageToMend); });
    connect(session, &RunSession::shownChanged, problem, &Notice::clear);
    connect(document, &Document::replaced, problem, &Notice::clear);

    auto* empty = new EmptyState("chart", tr("Ready to train"),
                                 tr("Check the settings and press Train. The curves appear here as the network "
                                    "learns, and you can go on editing meanwhile."));
    connect(empty->addButton(tr("Train")), &QPushButton::clicked, this, &TrainPage::trainRequested);
    m_stack->addWidget(empty);
    m_stack->addWidget(m_monitor);
    m_stack->addWidget(createRateTest());
    connect(session, &RunSession::shownChanged, this, &TrainPage::showRun);
    connect(document, &Document::replaced, this, &TrainPage::showRun);
    connect(m_monitor, &RunMonitor::asked, this, &TrainPage::showRun);
    connect(m_monitor, &RunMonitor::asked, this, &TrainPage::asked);

    auto* right = new QWidget;
    auto* column = new QVBoxLayout(right);
    column->setContentsMargins(spacing::normal, spacing::normal, spacing::normal, spacing::normal);
    column->setSpacing(spacing::normal);
    column->addWidget(m_stack, 1);
    column->addWidget(problem);

    auto* splitter = new QSplitter;
    splitter->addWidget(form);
    splitter->addWidget(right);
    splitter->setStretchFactor(1, 1);
    splitter->setCollapsible(1, false);
    splitter->setSizes({form->minimumWidth(), 1});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(splitter);
}

const QList<QAction*>& TrainPage::runActions() const
{
    return m_monitor->runActions()->all();
}

QWidget* TrainPage::createRateTest()
{
    auto* close = new QPushButton(tr("Close"));
    connect(close, &QPushButton::clicked, this, &TrainPage::showRun);
    connect(m_rateTest, &RateTestPanel::rateChosen, this, [this](double rate) {
        Experiment experiment = m_document->experiment();
        experiment.training.learningRate = withPeakRate(experiment.training.learningRate, rate);
        m_document->edit(tr("Change Learning rate"), std::move(experiment));
        showRun();
    });

    auto* card = new QFrame;
    card->setProperty("role", "card");
    auto* layout = new QGridLayout(card);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    layout->addWidget(new PlainLabel(tr("Find a learning rate"), PlainLabel::Role::Title), 0, 0);
    layout->addWidget(close, 0, 1);
    layout->addWidget(m_rateTest, 1, 0, 1, 2);
    layout->setColumnStretch(0, 1);
    layout->setRowStretch(1, 1);
    return card;
}

void TrainPage::testRates()
{
    const auto [device, threads] = m_session->placement();
    m_stack->setCurrentIndex(RateTestView);
    m_rateTest->start({.experiment = m_document->experiment(), .device = device, .threads = threads});
}

void TrainPage::showRun()
{
    m_rateTest->cancel();
    m_stack->setCurrentIndex(m_session->shown() ? MonitorView : EmptyView);
}

} // namespace strata
