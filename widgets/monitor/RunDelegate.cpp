#include "monitor/RunDelegate.h"

#include "common/Icons.h"
#include "monitor/RunOutline.h"
#include "runner/Runner.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "session/RunText.h"

#include <QDateTime>
#include <QPainter>

namespace strata {
namespace {

constexpr int outlineIndent = 8;

void paintGround(QPainter& painter, const QStyleOptionViewItem& option)
{
    const Colours& colours = Theme::colours();
    if (!(option.state & (QStyle::State_Selected | QStyle::State_MouseOver | QStyle::State_HasFocus)))
        return;
    const bool byKeyboard = option.state & QStyle::State_HasFocus && option.state & QStyle::State_KeyboardFocusChange;
    painter.setPen(byKeyboard ? QPen(colours.accent) : QPen(Qt::NoPen));
    painter.setBrush(option.state & QStyle::State_Selected ? colours.selection : colours.hover);
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -1.5), spacing::radius, spacing::radius);
}

QString shareDone(const RunProgress& progress)
{
    const std::int64_t percent = 100 * progress.step / std::max<std::int64_t>(progress.length.steps, 1);
    return RunDelegate::tr("%1% done").arg(percent);
}

QString bestScore(const RunRecord& record)
{
    const std::string metric = record.best.decidingMetric();
    const std::optional<double> value = record.best.find(metric);
    return value ? RunText::value(MetricName(metric).measure, *value) : QString();
}

QString startTime(const RunRecord& record)
{
    const QDateTime started = QDateTime::fromSecsSinceEpoch(record.started);
    return QLocale().toString(started, started.date() == QDate::currentDate() ? "HH:mm" : "d MMM");
}

} // namespace

RunDelegate::RunDelegate(RunSession* session, const RunOutline* outline, QObject* parent)
    : QStyledItemDelegate(parent), m_session(session), m_outline(outline)
{
}

QSize RunDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const int height = option.fontMetrics.height();
    return {0, m_outline->row(index).kind == RunOutline::Row::Kind::Run ? 2 * height + 2 * spacing::normal + 2
                                                                        : height + spacing::wide};
}

void RunDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    paintGround(*painter, option);
    if (m_outline->row(index).kind == RunOutline::Row::Kind::Run)
        paintRun(*painter, option, index);
    else
        paintGroup(*painter, option, index);
    painter->restore();
}

void RunDelegate::paintGroup(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const RunOutline::Row& row = m_outline->row(index);
    const bool isProject = row.kind == RunOutline::Row::Kind::Project;
    const QRect arrow(option.rect.left() + (isProject ? 0 : 5), option.rect.center().y() - 6, 14, 14);
    icon(row.isUnfolded ? "chevron-down" : "chevron-right", &Colours::mutedText).paint(&painter, arrow);
    const QRect line(QPoint(arrow.right() + spacing::tight, option.rect.top()),
                     option.rect.bottomRight() - QPoint(spacing::normal, 0));
    const QString count = isProject ? RunText::count(std::ssize(row.runs)) : tr("sweep of %1").arg(row.runs.size());
    painter.setPen(Theme::colours().mutedText);
    painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter, count);
    const int room = line.width() - option.fontMetrics.horizontalAdvance(count) - spacing::tight;
    QFont font = option.font;
    font.setBold(isProject);
    painter.setFont(font);
    painter.setPen(Theme::colours().text);
    painter.drawText(line, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(index.data().toString(), Qt::ElideRight, room));
}

void RunDelegate::paintRun(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const Colours& colours = Theme::colours();
    const RunOutline::Row& row = m_outline->row(index);
    const QModelIndex listed = m_session->list()->find(row.runs.front());
    if (!listed.isValid())
        return;
    const ListedRun& run = m_session->list()->run(listed.row());
    const std::shared_ptr<const RunData> live = m_session->runner()->run();
    const std::optional<RunProgress> progress = live && live->folder == run.folder ? live->progress : std::nullopt;

    const int height = option.fontMetrics.height();
    const QRect box = option.rect.adjusted(row.isInSweep ? outlineIndent : 0, 0, 0, 0);
    const QRect name(box.left() + 22, box.top() + spacing::normal, box.width() - 30, height);
    painter.setPen(Qt::NoPen);
    if (const std::optional<int> drawn = m_session->list()->colour(run.folder)) {
        painter.setBrush(Theme::seriesColour(*drawn));
        painter.drawRoundedRect(QRectF(box.left() + 6, name.center().y() + height + 1, 12, 3), 1.5, 1.5);
    }
    painter.setBrush(RunText::isInterrupted(run.record) ? colours.warning : colours.*RunText::stateColour(run.record));
    painter.drawEllipse(QPointF(box.left() + 12, QRectF(name).center().y()), 3.5, 3.5);
    painter.setPen(colours.text);
    painter.drawText(name, option.fontMetrics.elidedText(run.name(), Qt::ElideMiddle, name.width()));

    QFont small = option.font;
    small.setPointSizeF(small.pointSizeF() - 1);
    painter.setFont(small);
    const QRect detail = name.translated(0, height + 2);
    const QString figure = progress ? shareDone(*progress) : bestScore(run.record);
    painter.drawText(detail, Qt::AlignRight, figure);
    painter.setPen(colours.mutedText);
    const int room = detail.width() - painter.fontMetrics().horizontalAdvance(figure) - spacing::tight;
    const QString state = RunText::state(run.record, progress) +
                          (run.record.state == RunState::Running ? "" : " · " + startTime(run.record));
    painter.drawText(detail, painter.fontMetrics().elidedText(state, Qt::ElideRight, room));
}

} // namespace strata
