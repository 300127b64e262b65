#pragma once

#include <QMainWindow>

#include <filesystem>
#include <functional>

class QStackedWidget;

namespace strata {

class Closing;
class ComparePage;
class DataPage;
class Document;
class ExchangeCommands;
class FileCommands;
class InspectPage;
class ModelPage;
class Notice;
class PredictPage;
class ReportCommand;
class RunCommands;
class RunList;
class RunSession;
class StartPage;
class TrainPage;
class UnsavedEdits;

/// Puts the pages, the run list and the commands together, around one document and one session of runs.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Starts with the default example.
    explicit MainWindow(const std::filesystem::path& runsFolder, QWidget* parent = nullptr);
    ~MainWindow() override;

    Document* document() const { return m_document; }
    RunSession* session() const { return m_session; }

    /// Opens what the command line names, or else what was open last, or else the start page. It also brings back edits
    /// that a crash has left.
    void begin(const QStringList& paths);
    /// Each is an experiment, an ONNX model, a run, a sweep, a TensorBoard log, weights to start from, or else data.
    /// On the start page, data begins a new experiment. On the Inspect and Predict pages, it is predicted.
    void openPaths(const QStringList& paths);

protected:
    void closeEvent(QCloseEvent* event) override;
    void changeEvent(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    void connectPages();
    void connectNotice();
    void followDocument();

    // In Menus.cpp.
    void addMenus();
    void addFileMenu(QToolBar* tools);
    void addEditMenus(QToolBar* tools);
    void addRunMenu(QToolBar* tools);
    void addViewMenu();
    void addHelpMenu();

    // In Opening.cpp.
    void reopen();
    void restoreEdits();
    void openOnnx(const QString& file, bool isAlone, const std::function<void()>& then);
    void useData(const QStringList& paths);
    void openBesideDocument(const QStringList& paths);
    void openRun(const std::filesystem::path& folder);
    void openSweep(const std::filesystem::path& folder);
    void startFromWeights(const std::filesystem::path& source);

    void showPage(QWidget* page);
    void showStartPage();
    void makeStartPage();
    void showProblem(const QString& message);
    void showNote(const QString& message);
    /// A note with a button.
    void offer(const QString& message, const QString& action, std::function<void()> act);

    Document* m_document;
    RunSession* m_session;
    FileCommands* m_files;
    RunCommands* m_runs;
    ExchangeCommands* m_exchange;
    ReportCommand* m_report;
    Closing* m_closing;
    UnsavedEdits* m_unsaved;
    RunList* m_runList;
    ModelPage* m_modelPage;
    DataPage* m_dataPage;
    TrainPage* m_trainPage;
    ComparePage* m_comparePage;
    InspectPage* m_inspectPage;
    PredictPage* m_predictPage;
    QTabWidget* m_pages;
    /// Made when it is first needed, as it analyses every template.
    StartPage* m_startPage = nullptr;
    QStackedWidget* m_stack;
    Notice* m_notice;
    /// What the notice's button does.
    std::function<void()> m_offered;
};

} // namespace strata
