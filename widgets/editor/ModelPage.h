#pragma once

#include "graph/Model.h"
#include "training/TensorStatistics.h"

#include <QWidget>

#include <vector>

class QTabBar;

namespace strata {

class Document;
class LayerActions;
class Notice;
class ParameterTable;
class StackView;
class StartingWeights;
class TotalsBar;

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

    void selectLayer(const LayerAddress& address);

    /// The live columns of the parameter table, matched by name. An empty list hides them.
    void setStatistics(const std::vector<TensorStatistics>& statistics);

    /// As writeDiagram() does, with the stack as it is folded now. Throws std::system_error.
    void exportDiagram(const QString& filePath) const;

private:
    QWidget* createCentre();
    QWidget* createToolBar();
    void showMenu(const QPoint& point);
    void showStartingWeights();
    void startFresh();
    void askToExport();

    Document* m_document;
    StartingWeights* m_start;
    StackView* m_stack;
    LayerActions* m_actions;
    ParameterTable* m_table;
    TotalsBar* m_totals;
    QTabBar* m_tabs;
    Notice* m_startNotice;
    Notice* m_message;
    QAction* m_exportAction;
};

} // namespace strata
