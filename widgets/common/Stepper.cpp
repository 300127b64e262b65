#include "common/Stepper.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "core/Text.h"

#include <QBoxLayout>
#include <QToolButton>

namespace strata {

Stepper::Stepper(int stride, QWidget* parent)
    : QWidget(parent),
      m_stride(stride),
      m_text(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_back(new QToolButton),
      m_on(new QToolButton)
{
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(m_text);
    layout->addSpacing(spacing::tight);
    const auto add = [&](QToolButton* button, const char* name, const QString& text, QKeySequence::StandardKey key,
                         int by) {
        button->setObjectName(name);
        button->setIcon(icon(name));
        button->setAccessibleName(text);
        button->setShortcut(key);
        button->setToolTip(tr("%1 (%2)").arg(text, button->shortcut().toString(QKeySequence::NativeText)));
        layout->addWidget(button);
        connect(button, &QToolButton::clicked, this, [this, by] {
            reset(m_count, m_first + by);
            emit moved();
        });
    };
    add(m_back, "chevron-left", tr("Previous"), QKeySequence::Back, -stride);
    add(m_on, "chevron-right", tr("Next"), QKeySequence::Forward, stride);
    reset(0);
}

void Stepper::reset(int count, int first)
{
    m_count = count;
    m_first = first;
    const auto text = [](int number) { return QString::fromStdString(formatCount(number)); };
    const QString place = end() - first > 1 ? text(first + 1) + "–" + text(end()) : text(end());
    m_text->setText(count == 0 ? QString() : tr("%1 of %2").arg(place, text(count)));
    m_back->setEnabled(first > 0);
    m_on->setEnabled(end() < count);
}

} // namespace strata
