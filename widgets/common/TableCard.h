#pragma once

#include <QString>

class QAction;
class QFrame;
class QHBoxLayout;
class QToolButton;
class QTreeView;
class QWidget;

/// The common look of tables, and of the cards that hold them.
namespace strata {

QTreeView* makeTable(const char* name, const QString& accessibleName);

/// To their contents, as far as that is sensible. The last takes the rest.
void fitColumns(QTreeView* table);

/// Makes a frame a card with `body` in it, and returns the empty row above that.
QHBoxLayout* layOutCard(QFrame* card, QWidget* body);

/// With its icon if it has one, and else with its text.
QToolButton* buttonFor(QAction* action);

} // namespace strata
