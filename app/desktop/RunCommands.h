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
    /// `window` owns this and the device menu.
    RunCommands(Document* document, RunSession* session, QWidget* window);

    QAction* trainAction() const { return m_train; }
    QAction* pauseAction() const { return m_pause; }
    QAction* stopAction() const { return m_stop; }
    DeviceMenu* deviceMenu() const { return m_devices; }

    /// No new run starts while the document is about to be replaced.
    void setWaiting(bool waiting);
    /// Sets `training.init` to a run or a safetensors file, as an edit that can be undone.
    void startFromWeights(const std::filesystem::path& source);

private:
    void train();
    void follow();

    Document* m_document;
    RunSession* m_session;
    QAction* m_train;
    QAction* m_pause;
    QAction* m_stop;
    DeviceMenu* m_devices;
    bool m_isWaiting = false;
};

} // namespace strata
