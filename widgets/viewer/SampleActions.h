#pragma once

#include "samples/Tile.h"

#include <QObject>

class QAbstractItemView;
class QAction;
class QMenu;
class QToolButton;

namespace strata {

class Document;
class SampleGrid;

/// Relabels, excludes or accepts the samples that are selected in a view, as steps to undo in the document. It gives
/// the view its keys and its context menu.
class SampleActions : public QObject {
    Q_OBJECT

public:
    using TileAt = std::function<Tile(int row)>;

    /// The tiles need no pictures.
    SampleActions(Document* document, QAbstractItemView* view, TileAt tileAt);
    /// The grid also shows each tile's correction.
    SampleActions(Document* document, SampleGrid* grid);

    /// The experiment that the samples belong to, with its data resolved. They can be corrected while the document
    /// has the same data.
    void setOwner(std::optional<Experiment> owner);
    /// With the same menu, for the caller to place.
    QToolButton* button() const;
    /// What the document has changed about a sample, in a word or two.
    QString badgeOf(const Tile& tile) const;

signals:
    void originalRequested(int row);

private:
    QAction* addCommand(const QString& text, const QKeySequence& key, const std::function<void()>& act);
    std::vector<Tile> selected() const;
    bool isCorrectable() const;
    void offerClasses();
    void enable();
    void change(const QString& description, const std::function<void(Correction&, const Tile&)>& edit);
    void relabel(const std::string& label);
    void askForLabel();
    void toggleExcluded();

    Document* m_document;
    QAbstractItemView* m_view;
    TileAt m_tileAt;
    std::optional<Experiment> m_owner;
    QMenu* m_menu;
    QMenu* m_classes;
    QAction* m_whyNot = nullptr;
    QAction* m_accept = nullptr;
    QAction* m_type = nullptr;
    QAction* m_exclude = nullptr;
    QAction* m_revert = nullptr;
    QAction* m_original = nullptr;
    QAction* m_folder = nullptr;
};

} // namespace strata
