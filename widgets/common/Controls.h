#pragma once

#include <QFrame>
#include <QLabel>

class QHBoxLayout;
class QPushButton;
class QToolButton;

namespace strata {

/// A label that never reads its text as markup.
class PlainLabel : public QLabel {
    Q_OBJECT

public:
    enum class Role { Body, Muted, Heading, Title, Warning, Error };

    explicit PlainLabel(const QString& text = {}, Role role = Role::Body, QWidget* parent = nullptr);

    void setRole(Role role);
};

/// A tooltip that shows `text` as it stands, wrapped, whatever it holds.
QString plainToolTip(const QString& text);

/// `text` for a menu, button or tab, where a lone ampersand would mark a shortcut.
QString plainMenuText(QString text);

/// Fills a page that has nothing to show: says what to do next, and has the buttons for it.
class EmptyState : public QWidget {
    Q_OBJECT

public:
    EmptyState(const QString& iconName, const QString& title, const QString& text, QWidget* parent = nullptr);

    void setText(const QString& title, const QString& text);
    /// The first is the primary one.
    QPushButton* addButton(const QString& text);

private:
    PlainLabel* m_title;
    PlainLabel* m_text;
    QHBoxLayout* m_buttons;
};

/// A banner for a message that belongs in the page, not in a dialog. It is hidden until it has one.
class Notice : public QFrame {
    Q_OBJECT

public:
    enum class Kind { Note, Warning, Error };

    explicit Notice(QWidget* parent = nullptr);

    /// With `action`, a button of that name emits actionChosen().
    void showMessage(Kind kind, const QString& text, const QString& action = {});
    void clear();
    QString text() const { return m_text->text(); }
    /// Gives it a button that clears it.
    void setDismissible(bool dismissible);

signals:
    void actionChosen();

private:
    QWidget* m_icon;
    PlainLabel* m_text;
    QPushButton* m_action;
    QToolButton* m_dismiss;
};

} // namespace strata
