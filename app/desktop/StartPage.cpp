#include "desktop/StartPage.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "editor/PretrainedGallery.h"
#include "editor/TemplateGallery.h"
#include "samples/FileFilters.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QTabWidget>

namespace strata {

StartPage::StartPage(QWidget* parent)
    : QWidget(parent), m_templates(new TemplateGallery), m_pretrained(new PretrainedGallery), m_back(new QPushButton)
{
    m_back->setObjectName("back");
    m_back->setProperty("role", "compact");
    connect(m_back, &QPushButton::clicked, this, &StartPage::cancelled);
    setFocusProxy(m_templates);

    auto* galleries = new QTabWidget;
    galleries->setObjectName("galleries");
    galleries->setAccessibleName(tr("Models to start from"));
    for (const auto& [gallery, title] :
         {std::pair<QWidget*, QString>{m_templates, tr("Templates")}, {m_pretrained, tr("Pretrained models")}}) {
        gallery->setContentsMargins(0, spacing::wide, 0, 0);
        galleries->addTab(gallery, title);
    }
    galleries->setTabToolTip(0, tr("Every template trains at once, with nothing to download."));
    galleries->setCornerWidget(m_back);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::section, spacing::section, spacing::section, spacing::wide);
    layout->setSpacing(spacing::wide);
    layout->addWidget(makeDropZone());
    layout->addWidget(galleries, 1);
}

QWidget* StartPage::makeDropZone()
{
    auto* hint = new EmptyState("data", tr("Drop your data here"),
                                tr("A folder of photos, scans or text lines, a table, or a time series. Strata "
                                   "proposes a model for it, and says why."));
    connect(hint->addButton(tr("Choose a folder…")), &QPushButton::clicked, this, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, tr("Your Data")); !folder.isEmpty())
            emit dataChosen({folder});
    });
    connect(hint->addButton(tr("Choose files…")), &QPushButton::clicked, this, [this] {
        const QStringList files =
            QFileDialog::getOpenFileNames(this, tr("Your Data"), {}, sourceFileFilters().join(";;"));
        if (!files.isEmpty())
            emit dataChosen(files);
    });
    auto* zone = new QFrame;
    zone->setProperty("role", "drop");
    auto* layout = new QVBoxLayout(zone);
    layout->setContentsMargins(0, spacing::wide, 0, spacing::wide);
    layout->addWidget(hint);
    return zone;
}

void StartPage::setOpenTitle(const QString& title)
{
    constexpr int widestTitle = 240;
    m_back->setText(plainMenuText(tr("Go to “%1”").arg(fontMetrics().elidedText(title, Qt::ElideMiddle, widestTitle))));
    m_back->setShortcut(Qt::Key_Escape); // Setting the text clears it.
}

} // namespace strata
