#pragma once

#include "samples/Tile.h"

#include <QWidget>

namespace strata {

/// One sample as large as it fits: its picture and its maps, and then what is true of it and what was predicted.
class SampleView : public QWidget {
    Q_OBJECT

public:
    struct Line {
        QString heading;
        Caption caption;
    };

    explicit SampleView(QWidget* parent = nullptr);

    /// The tile's captions go one under each of its pictures.
    void setSample(Tile tile, std::vector<Line> lines);
    const Tile& tile() const { return m_tile; }
    const std::vector<Line>& lines() const { return m_lines; }
    void setSlice(int slice);

    QSize minimumSizeHint() const override { return {240, 150}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// Returns the part of `room` that is left for the lines.
    QRect paintPictures(QPainter& painter, const QRect& room) const;
    void paintLines(QPainter& painter, QRect room) const;

    Tile m_tile;
    std::vector<Line> m_lines;
    int m_slice = 0;
};

} // namespace strata
