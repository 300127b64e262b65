#include "monitor/RunList.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "runner/Runner.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "session/RunText.h"

#include <QAction>
#include <QBoxLayout>
#include <QDateTime>
#include <QDesktopServices>
#include <QListView>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QToolButton>
#include <QUrl>

namespace strata {
namespace {

/// Two lines: the name, then the state with the time, and the best score or the share that is done.
class RunDelegate : public QStyledItemDelegate {
public:
    RunDelegate(RunSession* session, QObject* parent) : QStyledItemDelegate(parent), m_session(session) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override
    {
        return {0, 2 * option.fontMetrics.height() + 2 * spacing::normal + 2};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Colours& colours = Theme::colours();
        const ListedRun& run = m_session->list()->run(index.row());
        const std::shared_ptr<const RunData> live = m_session->runner()->run();
        const std::optional<RunProgress> progress = live && live->folder == run.folder ? live->progress : std::nullopt;

        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        paintGround(*painter, option);
        const int height = option.fontMetrics.height();
        const QRect name(option.rect.left() + 22, option.rect.top() + spacing::normal, option.rect.width() - 30,
                         height);
        painter->setPen(Qt::NoPen);
        if (const std::optional<int> drawn = m_session->list()->colour(run.folder)) {
            painter->setBrush(Theme::seriesColour(*drawn));
            painter->drawRoundedRect(QRectF(option.rect.left() + 6, name.center().y() + height + 1, 12, 3), 1.5, 1.5);
        }
        painter->setBrush(RunText::isInterrupted(run.record) ? colours.warning
                                                             : colours.*RunText::stateColour(run.record));
        painter->drawEllipse(QPointF(option.rect.left() + 12, QRectF(name).center().y()), 3.5, 3.5);
        painter->setPen(colours.text);
        painter->drawText(name, option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, name.width()));

        QFont small = option.font;
        small.setPointSizeF(small.pointSizeF() - 1);
        painter->setFont(small);
        const QRect detail = name.translated(0, height + 2);
        const QString figure = progress ? shareDone(*progress) : score(run.record);
        painter->drawText(detail, Qt::AlignRight, figure);
        painter->setPen(colours.mutedText);
        const int room = detail.width() - painter->fontMetrics().horizontalAdvance(figure) - spacing::tight;
        const QString state = RunText::state(run.record, progress) +
                              (run.record.state == RunState::Running ? "" : " · " + when(run.record));
        painter->drawText(detail, painter->fontMetrics().elidedText(state, Qt::ElideRight, room));
        painter->restore();
    }

private:
    static void paintGround(QPainter& painter, const QStyleOptionViewItem& option)
    {
        const Colours& colours = Theme::colours();
        if (!(option.state & (QStyle::State_Selected | QStyle::State_MouseOver | QStyle::State_HasFocus)))
            return;
        const bool byKeyboard =
            option.state & QStyle::State_HasFocus && option.state & QStyle::State_KeyboardFocusChange;
        painter.setPen(byKeyboard ? QPen(colours.accent) : QPen(Qt::NoPen));
        painter.setBrush(option.state & QStyle::State_Selected ? colours.selection : colours.hover);
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -1.5), spacing::radius, spacing::radius);
    }

    static QString shareDone(const RunProgress& progress)
    {
        const std::int64_t percent = 100 * progress.step / std::max<std::int64_t>(progress.length.steps, 1);
        return RunList::tr("%1% done").arg(percent);
    }

    static QString score(const RunRecord& record)
    {
        const std::string metric = record.best.decidingMetric();
        const std::optional<double> value = record.best.find(metric);
        return value ? RunText::value(MetricName(metric).measure, *value) : QString();
    }

    static QString when(const RunRecord& record)
    {
        const QDateTime started = QDateTime::fromSecsSinceEpoch(record.started);
        return QLocale().toString(started, started.date() == QDate::currentDate() ? "HH:mm" : "d MMM");
    }

    RunSession* m_session;
};

} // namespace

RunList::RunList(RunSession* session, QWidget* parent) : QWidget(parent), m_session(session), m_view(new QListView)
{
    m_view->setObjectName("runs");
    m_view->setProperty("role", "flat");
    m_view->setAccessibleName(tr("Runs"));
    m_view->setModel(session->list());
    m_view->setItemDelegate(new RunDelegate(session, this));
    m_view->setUniformItemSizes(true);
    m_view->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_view->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_view->viewport()->setAttribute(Qt::WA_Hover);
    setFocusProxy(m_view);

    addRunAction("openRunExperiment", tr("Open Its &Experiment"),
                 [this](const auto& run) { emit experimentRequested(run); });
    addRunAction("startFromRun", tr("Start from These &Weights"),
                 [this](const auto& run) { emit weightsRequested(run); });
    addRunAction("showRunFolder", tr("Show Its &Folder"), [](const auto& run) {
        QDesktopServices::openUrl(QUrl::fromLocalFile(QString::fromStdString(run.string())));
    });

    auto* more = new QToolButton;
    more->setIcon(icon("more"));
    more->setAccessibleName(tr("Actions for the chosen run"));
    more->setToolTip(more->accessibleName());
    more->setPopupMode(QToolButton::InstantPopup);
    more->setMenu(new QMenu(more));
    more->menu()->addActions(runActions());
    auto* header = new QHBoxLayout;
    header->setContentsMargins(spacing::normal, 0, 0, 0);
    header->addWidget(new PlainLabel(tr("Runs"), PlainLabel::Role::Heading), 1);
    header->addWidget(more);

    auto* hint = new PlainLabel(tr("Each time you train, the run is kept and listed here."), PlainLabel::Role::Muted);
    hint->setWordWrap(true);
    hint->setContentsMargins(spacing::normal, 0, spacing::normal, 0);
    m_hint = hint;

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::radius, spacing::tight, spacing::radius, spacing::tight);
    layout->setSpacing(spacing::tight);
    layout->addLayout(header);
    layout->addWidget(hint);
    layout->addWidget(m_view, 1);

    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) { choose(selected.indexes().value(0)); });
    connect(m_view, &QListView::clicked, this, &RunList::chosen);
    connect(m_view, &QListView::activated, this, &RunList::choose);
    connect(session, &RunSession::shownChanged, this, &RunList::followSession);
    connect(session->list(), &RunListModel::modelReset, this, &RunList::followSession);
    connect(session->list(), &RunListModel::rowsInserted, this, &RunList::followSession);
    connect(session->list(), &RunListModel::coloursChanged, m_view->viewport(), qOverload<>(&QWidget::update));
    connect(session->runner(), &Runner::advanced, this,
            [this] { m_view->update(m_session->list()->find(m_session->runner()->run()->folder)); });
    followSession();
}

QList<QAction*> RunList::runActions() const
{
    return m_view->actions();
}

void RunList::addRunAction(const char* name, const QString& text, const std::function<void(std::filesystem::path)>& act)
{
    QAction* action = m_view->addAction(text);
    action->setObjectName(name);
    connect(action, &QAction::triggered, this, [this, act] {
        act(m_session->list()->run(m_view->selectionModel()->selectedIndexes().front().row()).folder);
    });
}

void RunList::choose(const QModelIndex& index)
{
    enableActions();
    if (m_following || !index.isValid())
        return;
    m_session->show(m_session->list()->run(index.row()).folder);
    emit chosen();
}

void RunList::followSession()
{
    const QScopedValueRollback following(m_following, true);
    m_view->setCurrentIndex(m_session->shown() ? m_session->list()->find(m_session->shown()->folder) : QModelIndex());
    m_hint->setVisible(m_session->list()->rowCount() == 0);
    enableActions();
}

void RunList::enableActions()
{
    for (QAction* action : runActions())
        action->setEnabled(m_view->selectionModel()->hasSelection());
}

} // namespace strata
