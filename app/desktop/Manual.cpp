#include "desktop/Manual.h"

#include "common/Theme.h"
#include "core/Places.h"

#include <QDir>

namespace strata {
namespace {

constexpr int widestPicture = 800;

} // namespace

Manual::Manual(QWidget* parent) : QTextBrowser(parent)
{
    setWindowFlag(Qt::Window);
    setWindowTitle(tr("Manual"));
    setOpenExternalLinks(true);
    resize(widestPicture + 80, 680);
    document()->setDocumentMargin(spacing::section);
    addAction(tr("Back"), QKeySequence::Back, this, &QTextBrowser::backward);
    addAction(tr("Close"), QKeySequence::Close, this, &QWidget::close);
}

void Manual::open(const QString& page)
{
    setSource(QUrl::fromLocalFile(QDir(installedFile("share/doc/strata")).filePath(page)));
    show();
    raise();
}

QVariant Manual::loadResource(int type, const QUrl& name)
{
    QVariant resource = QTextBrowser::loadResource(type, name);
    const QImage picture = type == QTextDocument::ImageResource ? QImage::fromData(resource.toByteArray()) : QImage();
    return picture.width() > widestPicture ? picture.scaledToWidth(widestPicture, Qt::SmoothTransformation) : resource;
}

} // namespace strata
