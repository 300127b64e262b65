#pragma once

#include <QString>

class QAbstractItemView;
class QToolButton;

namespace strata {

enum class TableFormat { Csv, Markdown, Latex };

/// A model may answer this role with the number behind a cell such as "11.5 M" or "91.2%". CSV then holds that number.
inline constexpr int exactValueRole = Qt::UserRole + 1000;

/// What a view shows, under its headings: its visible columns and rows in their order, and of a tree the open rows.
/// A cell that is aligned right is a number. Any other stays text, even if it looks like a formula or like markup.
QString tableText(const QAbstractItemView& view, TableFormat format);

/// Adds an action for each format to a view. They are its context menu, unless it has one of its own.
void addCopyActions(QAbstractItemView* view);

/// The same, and a button with those actions for the caller to place.
QToolButton* copyButton(QAbstractItemView* view);

} // namespace strata
