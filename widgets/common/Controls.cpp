#include "common/Controls.h"

#include "common/Icons.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include <array>

namespace strata {
namespace {

/// Unlike a label with a pixmap, it follows the theme and the screen's scale.
class IconView : public QWidget {
public:
    IconView(const QIcon& picture, int side)
    {
        setWindowIcon(picture);
        setFixedSize(side, side);
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        windowIcon().paint(&painter, rect());
    }
};

} // namespace

PlainLabel::PlainLabel(const QString& text, Role role, QWidget* parent) : QLabel(parent)
{
    setTextFormat(Qt::PlainText);
    setText(text);
    setRole(role);
}

void PlainLabel::setRole(Role role)
{
    static constexpr std::array names{"body", "muted", "heading", "title", "warning", "error"};
    setStyleProperty(this, "role", names[static_cast<int>(role)]);
}

QString plainToolTip(const QString& text)
{
    return text.isEmpty() ? text : QString("<p style='white-space:pre-wrap'>%1</p>").arg(text.toHtmlEscaped());
}

QString plainMenuText(QString text)
{
    return text.replace('&', "&&");
}

EmptyState::EmptyState(const QString& iconName, const QString& title, const QString& text, QWidget* parent)
    : QWidget(parent),
      m_title(new PlainLabel(title, PlainLabel::Role::Title)),
      m_text(new PlainLabel(text, PlainLabel::Role::Muted)),
      m_buttons(new QHBoxLayout)
{
    for (QLabel* label : {m_title, m_text}) {
        label->setAlignment(Qt::AlignHCenter);
        label->setWordWrap(true);
    }
    m_buttons->addStretch();
    m_buttons->addStretch();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::section, spacing::normal, spacing::section, spacing::normal);
    layout->setSpacing(spacing::normal);
    layout->addStretch();
    layout->addWidget(new IconView(icon(iconName, &Colours::mutedText), 40), 0, Qt::AlignHCenter);
    layout->addWidget(m_title);
    layout->addWidget(m_text);
    layout->addSpacing(spacing::tight);
    layout->addLayout(m_buttons);
    layout->addStretch();
}

void EmptyState::setText(const QString& title, const QString& text)
{
    m_title->setText(title);
    m_text->setText(text);
}

QPushButton* EmptyState::addButton(const QString& text)
{
    auto* button = new QPushButton(text);
    if (!findChild<QPushButton*>())
        button->setProperty("role", "primary");
    m_buttons->insertWidget(m_buttons->count() - 1, button);
    return button;
}

Notice::Notice(QWidget* parent)
    : QFrame(parent),
      m_icon(new IconView({}, 18)),
      m_text(new PlainLabel),
      m_action(new QPushButton),
      m_dismiss(new QToolButton)
{
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long path has nowhere to wrap, and must not widen the window.
    m_text->setMinimumWidth(1);
    m_dismiss->setIcon(icon("close", &Colours::mutedText));
    m_dismiss->setAccessibleName(tr("Dismiss"));
    m_dismiss->setToolTip(tr("Dismiss"));

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::normal, spacing::normal);
    layout->setSpacing(spacing::normal);
    layout->addWidget(m_icon);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_action);
    layout->addWidget(m_dismiss);

    connect(m_action, &QPushButton::clicked, this, &Notice::actionChosen);
    connect(m_dismiss, &QToolButton::clicked, this, &Notice::clear);
    m_dismiss->hide();
    hide();
}

void Notice::showMessage(Kind kind, const QString& text, const QString& action)
{
    static constexpr std::array names{"note", "warning", "error"};
    static constexpr std::array colours{&Colours::accent, &Colours::warning, &Colours::error};
    const int index = static_cast<int>(kind);
    setStyleProperty(this, "notice", names[index]);
    m_icon->setWindowIcon(icon(names[index], colours[index]));
    m_icon->update();
    // A list of twenty files must not push the page off the screen.
    constexpr int mostShown = 400;
    const QString shown = text.section('\n', 0, 3).left(mostShown);
    m_text->setText(shown == text ? text : shown + "…");
    m_text->setToolTip(shown == text ? QString() : plainToolTip(text));
    m_action->setText(plainMenuText(action));
    m_action->setVisible(!action.isEmpty());
    setAccessibleName(text);
    show();
}

void Notice::clear()
{
    m_text->clear();
    hide();
}

void Notice::setDismissible(bool dismissible)
{
    m_dismiss->setVisible(dismissible);
}

} // namespace strata
