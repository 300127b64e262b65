#pragma once

#include <QWidget>

namespace strata {

class Scene;

/// Names the colours of a scene's overlays, in as many rows as that takes.
class LegendView : public QWidget {
    Q_OBJECT

public:
    explicit LegendView(const Scene* scene, QWidget* parent = nullptr);

    QStringList names() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Entry {
        QString name;
        QRgb colour;
        QRect box;
    };

    void listEntries();
    void layOut();

    const Scene* m_scene;
    std::vector<Entry> m_entries;
};

} // namespace strata
