#pragma once

#include "graph/Model.h"

#include <QTabWidget>

#include <filesystem>

namespace strata {

class Document;
class ModelsTab;
class RunSession;
class RunsTab;
struct Experiment;

/// Models and runs side by side, a tab for each.
class ComparePage : public QTabWidget {
    Q_OBJECT

public:
    ComparePage(Document* document, RunSession* session, QWidget* parent = nullptr);

    /// Turns to the Models tab, and adds these.
    void showModels(const std::vector<Experiment>& models);
    /// Turns to the Runs tab, and draws only these.
    void showRuns(const std::vector<std::filesystem::path>& runs);
    /// Turns to the Runs tab, and adds the runs of a TensorBoard log folder or event file once they are read.
    void openLog(const std::filesystem::path& log);
    /// Asks for the folder.
    void chooseLog();

signals:
    void inspectionRequested(const std::filesystem::path& run);
    /// A layer of the document's model was clicked.
    void layerChosen(const strata::LayerAddress& address);
    /// The page should come to the front.
    void logOpened();

private:
    ModelsTab* m_models;
    RunsTab* m_runs;
};

} // namespace strata
