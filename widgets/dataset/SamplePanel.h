#pragma once

#include "dataset/Tiles.h"
#include "session/ProgressTask.h"

#include <QWidget>

class QComboBox;
class QSlider;

namespace strata {

class Document;
class Notice;
class PlainLabel;
class SampleActions;
class SampleGrid;

/// Samples from all over a split with their labels, or training samples before and after their augmentation.
class SamplePanel : public QWidget {
    Q_OBJECT

public:
    enum class Mode { Plain, Augmented };

    SamplePanel(Document* document, Mode mode, QWidget* parent = nullptr);

    /// If it `keepsSamples`, as after a correction, those on show stay in their places.
    void setDataset(const std::optional<Dataset>& dataset, bool keepsSamples = false);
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

    const Document* m_document;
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
    SampleActions* m_actions;
    ProgressTask m_reading;
};

} // namespace strata
