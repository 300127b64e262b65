#pragma once

#include "editor/EdgeScroll.h"
#include "layers/PlannedLayer.h"

#include <QObject>

class QDropEvent;
class QPainter;

namespace strata {

class DiagramPainter;
class StackView;

/// Takes the layers that are dropped on the stack, from the palette or from the stack itself.
class LayerDrop : public QObject {
    Q_OBJECT

public:
    explicit LayerDrop(StackView* stack);

    /// Shows where a drop would land.
    void paint(QPainter& painter, const DiagramPainter& picture) const;

signals:
    void entryDropped(const QString& entry, const strata::LayerAddress& position);
    void selectionDropped(const strata::LayerAddress& position, bool copy);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Target {
        LayerAddress position;
        int row = 0;
        bool below = false;
    };

    std::optional<Target> targetOf(const QDropEvent& event) const;
    void leave();
    void drop(QDropEvent& event);

    StackView* m_stack;
    EdgeScroll m_scroll;
    std::optional<Target> m_target;
};

} // namespace strata
