#include "monitor/TrainPage.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "monitor/RunMonitor.h"
#include "monitor/TrainingForm.h"
#include "session/Document.h"
#include "session/RunSession.h"
#include "session/Runner.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace strata {

TrainPage::TrainPage(Document* document, RunSession* session, QWidget* parent) : QWidget(parent)
{
    auto* form = new TrainingForm(document);
    auto* problem = new Notice;
    problem->setObjectName("trainProblem");
    problem->setDismissible(true);
    connect(session, &RunSession::failed, problem,
            [problem](const QString& message) { problem->showMessage(Notice::Kind::Error, message); });
    connect(session, &RunSession::shownChanged, problem, &Notice::clear);
    connect(document, &Document::replaced, problem, &Notice::clear);

    auto* empty = new EmptyState("chart", tr("Ready to train"),
                                 tr("Check the settings and press Train. The curves appear here as the network "
                                    "learns, and you can go on editing meanwhile."));
    connect(empty->addButton(tr("Train")), &QPushButton::clicked, this, &TrainPage::trainRequested);
    auto* monitor = new RunMonitor;
    auto* stack = new QStackedWidget;
    stack->addWidget(empty);
    stack->addWidget(monitor);
    connect(session, &RunSession::shownChanged, this, [session, monitor, stack] {
        monitor->setRun(session->shown());
        stack->setCurrentIndex(session->shown() ? 1 : 0);
    });
    connect(session->runner(), &Runner::advanced, this, [session, monitor] {
        if (session->shown() == session->runner()->run())
            monitor->catchUp();
    });

    auto* right = new QWidget;
    auto* column = new QVBoxLayout(right);
    column->setContentsMargins(spacing::normal, spacing::normal, spacing::normal, spacing::normal);
    column->setSpacing(spacing::normal);
    column->addWidget(problem);
    column->addWidget(stack, 1);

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

} // namespace strata
