#pragma once

#include "graph/Model.h"

#include <QWidget>

#include <optional>

class QLineEdit;
class QListWidget;

namespace strata {

/// What a drag from the palette carries: the key of an entry, which is a layer's type or a ready block's key.
inline constexpr auto paletteMimeType = "application/x-strata-palette";

/// Every type of layer and every ready block, to search, drag or choose.
class LayerPalette : public QWidget {
    Q_OBJECT

public:
    explicit LayerPalette(QWidget* parent = nullptr);

    /// Takes the focus to the search field.
    void beginSearch();

signals:
    void chosen(const QString& entry);
    /// Escape was pressed with nothing typed.
    void dismissed();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fill();
    void chooseCurrent();

    QLineEdit* m_search;
    QListWidget* m_list;
};

/// What an entry inserts at a place that has the shape `input`. None for an unknown key.
std::optional<Layer> paletteLayer(const QString& entry, const Shape& input);

/// A small label that follows the pointer in a drag that starts in `source`.
QPixmap dragPicture(const QString& text, const QWidget& source);

} // namespace strata
