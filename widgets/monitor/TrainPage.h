#pragma once

#include <QWidget>

namespace strata {

class Document;
class RunSession;

/// The document's training settings, beside the run that the session shows.
class TrainPage : public QWidget {
    Q_OBJECT

public:
    TrainPage(Document* document, RunSession* session, QWidget* parent = nullptr);

signals:
    /// From the button on the page while it has no run to show.
    void trainRequested();
};

} // namespace strata
