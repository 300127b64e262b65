#pragma once

#include <QMainWindow>

#include <filesystem>

class QStackedWidget;

namespace strata {

class ComparePage;
class DataPage;
class Document;
class FileCommands;
class ModelPage;
class Notice;
class RunCommands;
class RunList;
class RunSession;
class StartPage;
class TrainPage;

/// Puts the pages, the run list and the commands together, around one document and one session of runs.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Starts with the default example.
    explicit MainWindow(const std::filesystem::path& runsFolder, QWidget* parent = nullptr);
    ~MainWindow() override;

    Document* document() const { return m_document; }
    RunSession* session() const { return m_session; }

    /// Each is an experiment, a run, a sweep's folder, weights to start from, or else data.
    void openPaths(const QStringList& paths);

protected:
    void closeEvent(QCloseEvent* event) override;
    void changeEvent(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    void connectPages();
    void addStatusLine();
    void followDocument();

    // In Menus.cpp.
    void addMenus();
    void addFileMenu(QToolBar* tools);
    void addEditMenus(QToolBar* tools);
    void addRunMenu(QToolBar* tools);
    void addViewMenu();

    void showPage(QWidget* page);
    void showGallery();
    void showProblem(const QString& message);
    void openRun(const std::filesystem::path& folder);
    void openSweep(const std::filesystem::path& folder);
    void openData(const QStringList& paths);
    void startFromWeights(const std::filesystem::path& source);

    Document* m_document;
    RunSession* m_session;
    FileCommands* m_files;
    RunCommands* m_runs;
    RunList* m_runList;
    ModelPage* m_modelPage;
    DataPage* m_dataPage;
    TrainPage* m_trainPage;
    ComparePage* m_comparePage;
    QTabWidget* m_pages;
    /// Made when it is first needed, as it analyses every template.
    StartPage* m_startPage = nullptr;
    QStackedWidget* m_stack;
    Notice* m_notice;
    /// The user has agreed to close, and the run is being stopped.
    bool m_closing = false;
};

} // namespace strata
