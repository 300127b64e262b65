#pragma once

#include "training/TensorStatistics.h"

#include <QWidget>

#include <vector>

namespace strata {

class Document;
class LayerActions;
class ParameterTable;

/// The palette, the layer stack, the selected layer's settings and the parameter table.
class ModelPage : public QWidget {
    Q_OBJECT

public:
    explicit ModelPage(Document* document, QWidget* parent = nullptr);

    /// Cut, Copy, Paste, Duplicate and Delete, for the Edit menu. Undo and Redo come from Document::undoStack().
    QList<QAction*> editActions() const;
    /// All else that acts on layers, with separators, for a Layer menu. Disabled while the page is hidden.
    QList<QAction*> layerActions() const;
    /// "Export Diagram…", for the File menu.
    QAction* exportAction() const { return m_exportAction; }

    /// The live columns of the parameter table, matched by name. An empty list hides them.
    void setStatistics(const std::vector<TensorStatistics>& statistics);

private:
    LayerActions* m_actions = nullptr;
    ParameterTable* m_table = nullptr;
    QAction* m_exportAction = nullptr;
};

} // namespace strata
