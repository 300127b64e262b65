#include "dataset/CheckPanel.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "dataset/OpenData.h"
#include "session/Document.h"
#include "session/FieldNames.h"
#include "session/ProgressRow.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>

#include <algorithm>

namespace strata {

namespace {

Notice::Kind noticeKind(Severity severity)
{
    switch (severity) {
    case Severity::Error: return Notice::Kind::Error;
    case Severity::Warning: return Notice::Kind::Warning;
    case Severity::Note: break;
    }
    return Notice::Kind::Note;
}

QString summaryOf(const CheckReport& report)
{
    const auto errors = std::ranges::count(report.findings, Severity::Error, &Finding::severity);
    const auto warnings = std::ranges::count(report.findings, Severity::Warning, &Finding::severity);
    QStringList parts;
    if (errors > 0)
        parts << (errors == 1 ? CheckPanel::tr("1 error") : CheckPanel::tr("%1 errors").arg(errors));
    if (warnings > 0)
        parts << (warnings == 1 ? CheckPanel::tr("1 warning") : CheckPanel::tr("%1 warnings").arg(warnings));
    return parts.isEmpty() ? CheckPanel::tr("no faults") : parts.join(", ");
}

} // namespace

CheckPanel::CheckPanel(const Document* document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_idle(new QWidget),
      m_summary(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_start(new QPushButton),
      m_findings(new QScrollArea)
{
    m_summary->setWordWrap(true);
    m_start->setObjectName("check");
    m_findings->setAccessibleName(tr("Findings"));
    m_findings->setWidgetResizable(true);
    m_findings->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* progress = new ProgressRow;
    progress->follow(&m_task);

    auto* idle = new QHBoxLayout(m_idle);
    idle->setContentsMargins({});
    idle->addWidget(m_summary, 1);
    idle->addWidget(m_start);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, 0);
    layout->setSpacing(spacing::normal);
    layout->addWidget(m_idle);
    layout->addWidget(progress);
    layout->addWidget(m_findings, 1);

    connect(m_start, &QPushButton::clicked, this, &CheckPanel::start);
    connect(&m_task, &ProgressTask::runningChanged, this, &CheckPanel::showState);
    connect(&m_task, &ProgressTask::failed, this, [this](const QString& message) {
        showReport(CheckReport{.findings = {{Severity::Error, message.toStdString()}}});
    });
    connect(document, &Document::changed, this, [this] {
        const auto pathsOf = [](const Data& of) {
            return std::tie(of.train.paths, of.validation.paths, of.test.paths);
        };
        const bool isOfOtherFiles = pathsOf(m_document->experiment().data) != pathsOf(m_checked.data);
        isOfOtherFiles && (m_report || m_task.isRunning()) ? forget() : showState();
    });
    connect(document, &Document::replaced, this, &CheckPanel::forget);
    showReport({});
}

void CheckPanel::forget()
{
    m_task.cancel();
    showReport({});
}

void CheckPanel::start()
{
    m_checked = m_document->experiment();
    showReport({});
    m_task.start([this, experiment = m_checked](const Progress& progress) {
        return [this, report = checkExperiment(experiment, progress)] { showReport(report); };
    });
}

QString CheckPanel::title() const
{
    if (m_task.isRunning())
        return tr("Checking…");
    return m_report && !isStale() ? tr("Check: %1").arg(summaryOf(*m_report)) : tr("Check");
}

bool CheckPanel::isStale() const
{
    const Experiment& now = m_document->experiment();
    const auto request = [](const Experiment& experiment) {
        return DataRequest(experiment, analyse(experiment.model));
    };
    return request(now) != request(m_checked);
}

void CheckPanel::showReport(std::optional<CheckReport> report)
{
    m_report = std::move(report);
    auto* list = new QFrame;
    list->setProperty("role", "panel");
    auto* layout = new QVBoxLayout(list);
    layout->setContentsMargins(0, 0, 0, spacing::wide);
    layout->setSpacing(spacing::normal);
    for (const Finding& finding : m_report ? m_report->findings : std::vector<Finding>()) {
        auto* notice = new Notice;
        layout->addWidget(notice);
        notice->showMessage(noticeKind(finding.severity), withFieldNames(QString::fromStdString(finding.message)));
    }
    layout->addStretch();
    m_findings->setWidget(list);
    showState();
}

void CheckPanel::showState()
{
    m_idle->setVisible(!m_task.isRunning());
    m_start->setText(m_report ? tr("Check again") : tr("Check the data"));
    if (!m_report)
        m_summary->setText(
            tr("Reads the samples, and looks for unreadable files, leaks between splits, doubtful labels "
               "and outputs that do not match them."));
    else if (isStale())
        m_summary->setText(tr("The experiment has changed since this check."));
    else
        m_summary->setText(tr("The check found %1.").arg(summaryOf(*m_report)));
    emit titleChanged();
}

} // namespace strata
