#pragma once

#include "dataset/Tiles.h"
#include "session/ProgressTask.h"

#include <QWidget>

class QComboBox;
class QSlider;

namespace strata {

class Notice;
class PlainLabel;
class SampleGrid;

/// Samples from all over a split with their labels, or training samples before and after their augmentation.
class SamplePanel : public QWidget {
    Q_OBJECT

public:
    enum class Mode { Plain, Augmented };

    explicit SamplePanel(Mode mode, QWidget* parent = nullptr);

    void setDataset(const std::optional<Dataset>& dataset);
    /// For Mode::Augmented.
    void setAugmentations(const std::vector<Settings>& augment);

    /// The rows of the split on show.
    std::vector<std::uint32_t> rows() const;

signals:
    /// With its number in the dataset.
    void sampleChosen(std::uint32_t row);

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// At once if it is visible, and else when it is next shown.
    void reload();
    void showTiles(std::vector<Tile> tiles);

    std::optional<Dataset> m_dataset;
    TileRequest m_request;
    bool m_stale = false;
    QComboBox* m_split;
    QComboBox* m_class;
    QSlider* m_slice;
    PlainLabel* m_sliceLabel;
    PlainLabel* m_caption;
    Notice* m_notice;
    SampleGrid* m_grid;
    ProgressTask m_reading;
};

} // namespace strata
