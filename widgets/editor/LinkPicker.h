#pragma once

#include <QFrame>

class QLineEdit;
class QTreeWidget;

namespace strata {

struct Diagram;

/// A list that pops up to choose the other end of a link from the keyboard. It deletes itself as it closes.
class LinkPicker : public QFrame {
    Q_OBJECT

public:
    /// Lists the earlier and the later rows that can be joined with `row`.
    LinkPicker(const Diagram& diagram, int row, QWidget* parent);

    /// Opens with its upper right corner at a point of the screen.
    void popUp(const QPoint& corner);

signals:
    void pointed(int row);
    void closed();
    /// This follows closed().
    void chosen(int row);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    struct Candidate {
        int row = 0;
        QString path;
        QString shape;
    };

    void fill();
    void choose();

    std::vector<Candidate> m_candidates;
    /// This row is current while nothing is typed.
    int m_likeliest = 0;
    QLineEdit* m_search;
    QTreeWidget* m_list;
};

} // namespace strata
