#pragma once

#include <QObject>

#include <filesystem>
#include <functional>

class QAction;

namespace strata {

class BackgroundTask;
class FileCommands;
class RunSession;

/// Brings ONNX models in, and takes the best checkpoint of the run on show out. Both work in the background.
class ExchangeCommands : public QObject {
    Q_OBJECT

public:
    ExchangeCommands(FileCommands* files, RunSession* session, QObject* parent);

    /// One for each format.
    const QList<QAction*>& exportActions() const { return m_exports; }

    /// Opens the model as an untitled experiment that starts from its weights. `then` gets what there is to note, and
    /// whether Strata exported it.
    void importModel(const QString& file, const std::function<void(const QString& notes, bool isExport)>& then);
    /// In the format that the file's ending names.
    void exportModel(const QString& file);

signals:
    /// What is being done, or has been.
    void noted(const QString& message);
    void failed(const QString& message);

private:
    void addExport(const QString& text, const QString& filter, const QString& ending);
    void enableExports();

    FileCommands* m_files;
    RunSession* m_session;
    QList<QAction*> m_exports;
    BackgroundTask* m_importing;
    BackgroundTask* m_exporting;
};

} // namespace strata
