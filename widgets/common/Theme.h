#pragma once

#include <QColor>
#include <QFont>
#include <QObject>

namespace strata {

enum class LayerFamily;

/// Distances in logical pixels.
namespace spacing {
inline constexpr int tight = 4;
inline constexpr int normal = 8;
inline constexpr int wide = 12;
inline constexpr int section = 20;
inline constexpr int radius = 6;
} // namespace spacing

struct Colours {
    /// Behind toolbars and side panels.
    QColor window;
    /// Behind content: lists, charts and fields.
    QColor surface;
    QColor hover;
    QColor selection;
    QColor border;
    QColor text;
    QColor mutedText;
    QColor accent;
    QColor onAccent;
    QColor success;
    QColor warning;
    QColor error;
};

/// The look of the whole program. A widget that paints itself reads its colours as it paints: a change of theme
/// repaints everything. One that stores a colour listens to changed().
///
/// The style sheet knows these dynamic properties, which setStyleProperty() changes on a visible widget:
///   role = "primary" (a button), "card", "drop", "panel" or "popup" (a QFrame), "flat" (a view without a frame)
///   problem = true (a field whose value is at fault)
class Theme : public QObject {
    Q_OBJECT

public:
    enum class Mode { Light, Dark };

    /// While one lives, whatever is painted gets the light colours. No widget is told.
    class LightScope {
    public:
        LightScope() : m_before(std::exchange(instance().m_mode, Mode::Light)) {}
        ~LightScope() { instance().m_mode = m_before; }
        Q_DISABLE_COPY_MOVE(LightScope)

    private:
        Mode m_before;
    };

    static Theme& instance();

    /// Styles the application. Until the first call, the colours are the light ones.
    void apply(Mode mode);
    Mode mode() const { return m_mode; }

    static const Colours& colours();
    static QColor familyColour(LayerFamily family);
    /// Colours that people with any common colour blindness can tell apart. They repeat after eight.
    static QColor seriesColour(int index);
    /// The application's font with digits of one width, for numbers in columns or that change.
    static QFont numberFont();

signals:
    void changed();

private:
    Mode m_mode = Mode::Light;
};

/// The opaque colour of `share` of `colour` laid over `ground`.
QColor blend(const QColor& colour, const QColor& ground, double share);

void setStyleProperty(QWidget* widget, const char* name, const QVariant& value);

} // namespace strata
