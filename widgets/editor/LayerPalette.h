#pragma once

#include "graph/ReadyBlocks.h"

#include <QWidget>

class QLineEdit;
class QListWidget;

namespace strata {

/// What a drag from the palette carries: the key of an entry, which is as in LayerWords::key.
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

/// Gives what an entry inserts at that site, which is nothing for an unknown key.
Layers paletteLayers(const QString& entry, const InsertionSite& site);

/// A small label that follows the pointer in a drag that starts in `source`.
QPixmap dragPicture(const QString& text, const QWidget& source);

} // namespace strata
