#pragma once

#include "samples/Tile.h"

#include <QFrame>

class QSlider;

namespace strata {

class PlainLabel;
class SampleGrid;

/// Chooses a slice of a volume, and hides itself for anything else.
class SliceSlider : public QWidget {
    Q_OBJECT

public:
    explicit SliceSlider(QWidget* parent = nullptr);

    /// Another number of slices than before starts it in the middle.
    void setSlices(int slices);
    int slice() const;

signals:
    void sliceChanged(int slice);

private:
    QSlider* m_slider;
};

/// Feature maps or filters under a heading.
class MapCard : public QFrame {
    Q_OBJECT

public:
    /// `choice` stands beside the heading, and may be null.
    MapCard(const char* name, const QString& heading, QWidget* choice, QWidget* parent = nullptr);

    /// `note` says what they are, or why there are none.
    void setTiles(std::vector<Tile> tiles, const QString& note);
    /// For maps with the sample's own slices: that slider chooses one, and the card shows none of its own.
    void follow(const SliceSlider* leader);

protected:
    static constexpr int usualSide = 72;

    /// The least width of a square map.
    void setSide(int side);
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fitNote();

    QString m_wholeNote;
    bool m_follows = false;
    SampleGrid* m_grid;
    PlainLabel* m_note;
    SliceSlider* m_slice;
};

} // namespace strata
