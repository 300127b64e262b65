#pragma once

#include "diagram/Diagram.h"

#include <QObject>

class QMenu;

namespace strata {

class Document;
class LayerActions;
class StackView;

/// Makes and removes links, and asks in a small menu wherever there is a choice.
class LinkCommands : public QObject {
    Q_OBJECT

public:
    LinkCommands(const Document* document, StackView* stack, LayerActions* actions);

    /// These four act on the stack's current row.
    bool canPick() const;
    void pick();
    bool canRemove() const;
    void remove();

private:
    void pickFor(int row);
    void offer(int sourceRow, int targetRow, const QPoint& screenPoint);
    void showLink(const Diagram::Link& link, const QPoint& screenPoint);
    void removeOne(const Diagram::Link& link);
    /// It deletes itself as it closes.
    QMenu* newMenu() const;
    /// Gives a point of the screen just below a row.
    QPoint below(int row) const;

    const Document* m_document;
    StackView* m_stack;
    LayerActions* m_actions;
};

} // namespace strata
