#pragma once

#include "graph/Model.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QPushButton;
class QStackedWidget;
class QTabBar;
class QTableView;
class QToolButton;

namespace strata {

class ComparedModels;
class DiffView;
class Document;
class ListingBox;
class ModelMenu;
class Notice;
class PlainLabel;
class RunListModel;
class SizesView;
struct Experiment;

/// Any number of models: their totals, and below those either their sizes as charts or the difference of two.
class ModelsTab : public QWidget {
    Q_OBJECT

public:
    ModelsTab(Document* document, const RunListModel* runs, QWidget* parent = nullptr);

    void addModel(const Experiment& experiment);

signals:
    /// A layer of the document's model was clicked.
    void layerChosen(const strata::LayerAddress& address);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QBoxLayout* createModelBar();
    QBoxLayout* createViewBar();
    void setUpTable();
    void connectViews();
    /// Does nothing while the tab is hidden, so that it costs the editor nothing.
    void refresh();
    void showConventionNotes();
    void showListingBox();
    void choosePath(const QString& path);

    Document* m_document;
    ComparedModels* m_models;
    ModelMenu* m_menu;
    QPushButton* m_add;
    QTableView* m_table;
    PlainLabel* m_notes;
    Notice* m_notice;
    QTabBar* m_view;
    QComboBox* m_measure;
    QToolButton* m_logarithmic;
    QStackedWidget* m_views;
    SizesView* m_sizes;
    DiffView* m_diff;
    ListingBox* m_listing;
};

} // namespace strata
