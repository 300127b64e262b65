#pragma once

#include "diff/Breakdown.h"

#include <QScrollArea>

class QGridLayout;

namespace strata {

class ComparedModels;
class StackedBars;
class Treemap;

/// The bars of all models, above a treemap of each.
class SizesView : public QScrollArea {
    Q_OBJECT

public:
    explicit SizesView(QWidget* parent = nullptr);

    void setModels(const ComparedModels& models, Measure measure, bool logarithmic);

signals:
    /// `path` is a Part's.
    void layerChosen(const QString& path);

private:
    void addTreemap();

    StackedBars* m_byLayer;
    StackedBars* m_byKind;
    QGridLayout* m_grid;
    std::vector<Treemap*> m_treemaps;
};

} // namespace strata
