#pragma once

#include "diagram/DiagramPainter.h"
#include "diagram/Folding.h"
#include "graph/Edits.h"

#include <QListView>

#include <memory>

namespace strata {

class Document;
class LayerDrop;
class LinkGesture;
class StackModel;
class StartingWeights;

/// The document's layers as a picture that can be selected, folded and dropped on. It asks for edits and makes none.
class StackView : public QListView {
    Q_OBJECT

public:
    StackView(const Document* document, const StartingWeights* start, QWidget* parent = nullptr);
    ~StackView() override;

    const Diagram& diagram() const;
    DiagramPainter picture() const;
    /// Turns a point of the viewport into one of the picture.
    QPointF inPicture(const QPointF& point) const { return point + QPointF(0, verticalOffset()); }
    LinkGesture* linkGesture() const { return m_linkGesture.get(); }

    int currentRowIndex() const;
    const Diagram::Row& currentRow() const { return diagram().rows[currentRowIndex()]; }
    /// The outermost ones, in order.
    Selection selectedLayers() const;
    /// Unfolds and scrolls as needed. An empty address selects the input.
    void selectLayers(const Selection& selection);
    /// Just after the selection.
    LayerAddress insertionPosition() const;
    void setAllFolded(bool folded);

    /// What dragging the selection carries. The caller owns it.
    QMimeData* selectionMimeData() const;
    bool carriesSelection(const QMimeData& mime) const;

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

private:
    /// Lays the diagram out again, and keeps the selection and the scroll position.
    void refresh();
    void selectRows(const std::vector<int>& rows, int current);
    void setFolded(LayerAddress container, bool folded);
    bool pressControl(const QPoint& point);
    void paintHighlight(QPainter& painter, const DiagramPainter& picture, int row) const;

    const Document* m_document;
    const StartingWeights* m_start;
    StackModel* m_model;
    QWidget* m_header;
    Folding m_folding;
    std::unique_ptr<LayerDrop> m_layerDrop;
    std::unique_ptr<LinkGesture> m_linkGesture;
    int m_hovered = -1;
    bool m_settling = false;
};

} // namespace strata
