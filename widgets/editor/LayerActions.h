#pragma once

#include "graph/Edits.h"

#include <QObject>

#include <functional>

class QAction;

namespace strata {

class Document;
class LinkCommands;
class StackView;

/// Turns what is asked of the stack into edits of the document. Each action's objectName() is its name here.
class LayerActions : public QObject {
    Q_OBJECT

public:
    LayerActions(Document* document, StackView* stack, QObject* parent = nullptr);

    const QList<QAction*>& editActions() const { return m_editActions; }
    /// With separators.
    const QList<QAction*>& layerActions() const { return m_layerActions; }
    QAction* action(const char* name) const;

    /// `entry` is a key of the palette.
    void insert(const QString& entry, const LayerAddress& position);
    void applyFix(const Problem& problem);
    /// Makes one undoable step, and selects what the edit touched.
    void apply(const QString& description, const EditedModel& edited, const QString& field = {});

signals:
    void searchRequested();
    /// The user wants to type in the selected layer's "name", or in one of its settings.
    void fieldRequested(const QString& key);
    /// Something could not be done, for the reason given.
    void refused(const QString& message);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Command {
        const char* name = nullptr;
        QString text;
        const char* icon = nullptr;
        QString shortcut;
        std::function<bool()> possible;
        std::function<void()> run;
    };

    void addEditActions();
    void addStructureActions();
    void addLinkActions();
    void addViewActions();
    void add(QList<QAction*>& menu, const Command& command);
    void addSeparator();
    void updateEnabled();

    const Model& model() const;
    /// Null unless exactly one is selected.
    const Layer* onlyLayer() const;
    /// The address of the branches around the current row, followed by the branch's index. Empty outside any.
    LayerAddress currentBranch() const;
    /// Where one step up (-1) or down (1) takes the selection. Empty at the ends.
    LayerAddress stepTarget(int direction) const;

    void copy();
    void paste();
    void remove(const QString& description);
    void move(const LayerAddress& position, bool copy);

    Document* m_document;
    StackView* m_stack;
    LinkCommands* m_links;
    QList<QAction*> m_editActions;
    QList<QAction*> m_layerActions;
    std::vector<std::pair<QAction*, std::function<bool()>>> m_conditions;
    /// The stack's, as of its last settled().
    Selection m_selection;
};

} // namespace strata
