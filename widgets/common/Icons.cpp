#include "common/Icons.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

#include <functional>

namespace strata {
namespace {

class TintedIcon : public QIconEngine {
public:
    TintedIcon(QString name, std::function<QColor()> colour) : m_name(std::move(name)), m_colour(std::move(colour)) {}

    QIconEngine* clone() const override { return new TintedIcon(m_name, m_colour); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State) override
    {
        const Colours& colours = Theme::colours();
        const QColor colour = mode == QIcon::Disabled ? blend(colours.text, colours.window, 0.3) : m_colour();
        const QString key = QString("%1 %2 %3 %4").arg(m_name, colour.name()).arg(size.width()).arg(size.height());
        QPixmap picture;
        if (size.isEmpty() || QPixmapCache::find(key, &picture))
            return picture;

        QFile file(QString(":/icons/%1.svg").arg(m_name));
        file.open(QIODevice::ReadOnly);
        QSvgRenderer renderer(file.readAll().replace("currentColor", colour.name().toLatin1()));
        renderer.setAspectRatioMode(Qt::KeepAspectRatio);
        picture = QPixmap(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        renderer.render(&painter);
        painter.end();
        QPixmapCache::insert(key, picture);
        return picture;
    }

private:
    QString m_name;
    std::function<QColor()> m_colour;
};

} // namespace

QIcon icon(const QString& name, QColor Colours::* colour)
{
    return QIcon(new TintedIcon(name, [colour] { return Theme::colours().*colour; }));
}

QIcon icon(const QString& name, const QColor& colour)
{
    return QIcon(new TintedIcon(name, [colour] { return colour; }));
}

} // namespace strata
