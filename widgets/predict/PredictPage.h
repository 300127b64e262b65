#pragma once

#include "session/ProgressTask.h"

#include <QWidget>

#include <filesystem>

class QFileDialog;
class QPushButton;
class QStackedWidget;

namespace strata {

class Document;
class EmptyState;
class ModelChoice;
class Notice;
class PredictionBrowser;
class RunSession;
struct Predictions;

/// Uses a model on the user's files, and saves what it says. It starts no work while it is hidden.
class PredictPage : public QWidget {
    Q_OBJECT

public:
    PredictPage(Document* document, RunSession* session, QWidget* parent = nullptr);

    /// Files, folders or tables. They are predicted again whenever the model changes.
    void predict(const QStringList& paths);
    void useExport(const QString& file);

private:
    QWidget* makeHeader();
    QFileDialog* ask(const QString& title, void (PredictPage::*use)(const QString&));
    void chooseInputs(bool isFolder);
    void start(const std::filesystem::path& masks = {});
    void display(std::shared_ptr<const Predictions> predictions);
    void saveTable(const QString& file);
    void copyIntoFolders(const QString& folder);
    void saveMasks(const QString& folder);

    std::vector<std::filesystem::path> m_paths;
    std::shared_ptr<const Predictions> m_predictions;
    ModelChoice* m_choice;
    QPushButton* m_save;
    QPushButton* m_sort;
    QPushButton* m_masks;
    QStackedWidget* m_stack;
    EmptyState* m_empty;
    PredictionBrowser* m_browser;
    Notice* m_notice;
    ProgressTask m_task;
};

} // namespace strata
