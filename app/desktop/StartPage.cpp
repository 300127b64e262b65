#include "desktop/StartPage.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "editor/TemplateGallery.h"

#include <QGridLayout>
#include <QPushButton>

namespace strata {

StartPage::StartPage(QWidget* parent) : QWidget(parent), m_gallery(new TemplateGallery)
{
    auto* cancel = new QPushButton(tr("Cancel"));
    cancel->setShortcut(Qt::Key_Escape);
    connect(cancel, &QPushButton::clicked, this, &StartPage::cancelled);
    setFocusProxy(m_gallery);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(spacing::section, spacing::wide, spacing::section, spacing::wide);
    layout->setSpacing(spacing::tight);
    layout->addWidget(new PlainLabel(tr("New experiment"), PlainLabel::Role::Title), 0, 0);
    layout->addWidget(
        new PlainLabel(tr("Every template trains at once, with nothing to download."), PlainLabel::Role::Muted), 1, 0);
    layout->addWidget(cancel, 0, 1, 2, 1);
    layout->addWidget(m_gallery, 3, 0, 1, 2);
    layout->setColumnStretch(0, 1);
    layout->setRowMinimumHeight(2, spacing::normal);
    layout->setRowStretch(3, 1);
}

} // namespace strata
