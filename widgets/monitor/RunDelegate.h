#pragma once

#include <QStyledItemDelegate>

namespace strata {

class RunOutline;
class RunSession;

/// Paints a project or a sweep on one line. A run has two: its name, then its state with the time, and its best score
/// or the share that is done.
class RunDelegate : public QStyledItemDelegate {
    Q_OBJECT

public:
    RunDelegate(RunSession* session, const RunOutline* outline, QObject* parent);

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    void paintGroup(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const;
    void paintRun(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const;

    RunSession* m_session;
    const RunOutline* m_outline;
};

} // namespace strata
