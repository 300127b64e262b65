#pragma once

#include "editor/Diagram.h"
#include "editor/Folding.h"
#include "graph/Edits.h"

#include <QListView>

namespace strata {

class DiagramPainter;
class Document;
class StackModel;
class StartingWeights;

/// The document's layers as a picture that can be selected, folded and dropped on. It asks for edits and makes none.
class StackView : public QListView {
    Q_OBJECT

public:
    StackView(const Document* document, const StartingWeights* start, QWidget* parent = nullptr);

    const Diagram& diagram() const;
    const Diagram::Row& currentRow() const;
    /// The outermost ones, in order.
    Selection selectedLayers() const;
    /// Unfolds and scrolls as needed. An empty address selects the input.
    void selectLayers(const Selection& selection);
    /// Just after the selection.
    LayerAddress insertionPosition() const;
    void setAllFolded(bool folded);

    /// What dragging the selection carries. The caller owns it.
    QMimeData* selectionMimeData() const;

signals:
    /// The selection or the diagram has changed, and both are in step with the document again.
    void settled();
    /// `entry` is a key of the palette.
    void insertRequested(const QString& entry, const strata::LayerAddress& position);
    void moveRequested(const strata::LayerAddress& position, bool copy);
    void fixRequested(const strata::Problem& problem);
    void editRequested();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

    void startDrag(Qt::DropActions) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// Where a drop would land.
    struct DropTarget {
        LayerAddress position;
        int row = 0;
        bool below = false;
    };

    /// Lays the diagram out again, and keeps the selection and the scroll position.
    void refresh();
    void selectRows(const std::vector<int>& rows, int current);
    void setFolded(LayerAddress container, bool folded);
    bool pressControl(const QPoint& point);
    void paintHighlight(QPainter& painter, const DiagramPainter& picture, int row) const;
    void paintDropTarget(QPainter& painter, const DiagramPainter& picture) const;
    DiagramPainter picture() const;
    std::optional<DropTarget> dropTarget(const QDropEvent& event) const;
    bool carriesSelection(const QMimeData& mime) const;

    const Document* m_document;
    const StartingWeights* m_start;
    StackModel* m_model;
    QWidget* m_header;
    Folding m_folding;
    std::optional<DropTarget> m_drop;
    int m_hovered = -1;
    bool m_settling = false;
};

} // namespace strata
