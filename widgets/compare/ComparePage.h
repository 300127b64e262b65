#pragma once

#include "model/Model.h"

#include <QTabWidget>

namespace strata {

class Document;
class RunSession;

/// Models and runs side by side, a tab for each.
class ComparePage : public QTabWidget {
    Q_OBJECT

public:
    ComparePage(Document* document, RunSession* session, QWidget* parent = nullptr);

signals:
    /// A layer of the document's model was clicked.
    void layerChosen(const strata::LayerAddress& address);
};

} // namespace strata
