#pragma once

#include <QObject>

#include <filesystem>

class QAction;

namespace strata {

class DeviceMenu;
class Document;
class RunSession;

/// Train, Pause and Stop for the document, each enabled when it can act.
class RunCommands : public QObject {
    Q_OBJECT

public:
    /// Dialogs appear over `window`, which also owns this.
    RunCommands(Document* document, RunSession* session, QWidget* window);

    QAction* trainAction() const { return m_train; }
    QAction* pauseAction() const { return m_pause; }
    QAction* stopAction() const { return m_stop; }
    DeviceMenu* deviceMenu() const { return m_devices; }

    /// Sets `training.init` to a run or a safetensors file, as an edit that can be undone.
    void startFromWeights(const std::filesystem::path& source);
    /// Asks whether a run under way may be stopped for closing. True if there is none.
    bool mayStop();

signals:
    void started();

private:
    void train();
    void follow();

    Document* m_document;
    RunSession* m_session;
    QWidget* m_window;
    QAction* m_train;
    QAction* m_pause;
    QAction* m_stop;
    DeviceMenu* m_devices;
};

} // namespace strata
