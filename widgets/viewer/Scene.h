#pragma once

#include "data/Planes.h"
#include "samples/MaskColours.h"

#include <QObject>
#include <QUndoStack>

#include <memory>

namespace strata {

/// What a viewer shows of one sample.
struct ViewedSample {
    /// Its mask is the truth.
    Original original;
    /// Empty without a model that labels every pixel.
    std::vector<PixelClass> prediction;
    /// The data that it is read for.
    Data resolved;
    /// Words on it, such as its label.
    QString caption;
    /// None unless it is a sample of the data.
    std::optional<Correction> correction;
};

enum class Overlay { None, Truth, Prediction, Error };

/// One sample, how it is looked at, and what has been painted on it. All views of it follow this.
class Scene : public QObject {
    Q_OBJECT

public:
    /// In the sample's [D, H, W], where the first cell reaches from 0 to 1.
    using Point = std::array<double, 3>;
    enum class Tool { Pointer, Brush, Eraser };

    struct Look {
        /// The slices pass through it.
        Point cursor{};
        /// It lies in the middle of every view.
        Point centre{};
        /// At 1 the sample just fits.
        double zoom = 1;
        /// The values that are black and white.
        std::array<float, 2> window{0, 1};
        double opacity = maskOpacity;
        Tool tool = Tool::Pointer;
        PixelClass brushClass = 0;
        /// In the finest cells of a plane.
        int brushSize = 8;
    };

    explicit Scene(QObject* parent = nullptr);

    /// Null shows nothing. With `keepsWindow`, the window stays as it is.
    void setSample(std::shared_ptr<ViewedSample> sample, bool keepsWindow);
    const ViewedSample* sample() const { return m_sample.get(); }
    const MaskLegend& legend() const { return m_legend; }
    /// Empty for an overlay that it lacks, or that is no mask.
    std::span<const PixelClass> mask(Overlay overlay) const;

    const Look& look() const { return m_look; }
    /// Keeps it within the sample and within reason.
    void setLook(const Look& look);
    template <typename Change>
    void change(Change apply)
    {
        Look look = m_look;
        apply(look);
        setLook(look);
    }
    void showAll();

    /// Paints with the tool along a line in one slice, between two places in the sample. A stroke is one step to undo.
    void paint(Overlay overlay, const Plane& plane, const Point& from, const Point& to);
    void endStroke();
    QUndoStack* strokes() { return &m_strokes; }
    /// The mask that was last painted on, or else the prediction if there is one.
    Overlay paintedOverlay() const;

signals:
    void sampleChanged();
    /// The look or a mask has changed.
    void changed();

private:
    class Stroke;
    using Cells = std::vector<std::pair<std::int64_t, PixelClass>>;

    std::vector<PixelClass>& maskToPaint(Overlay overlay);

    std::shared_ptr<ViewedSample> m_sample;
    MaskLegend m_legend;
    Look m_look;
    /// What the stroke under way has painted over.
    Cells m_paintedOver;
    Overlay m_painting = Overlay::None;
    QUndoStack m_strokes;
};

} // namespace strata
