#pragma once

#include "compute/Devices.h"

#include <QMenu>

namespace strata {

/// Chooses where the next run trains. Its title says what is chosen.
class DeviceMenu : public QMenu {
    Q_OBJECT

public:
    using Search = std::function<std::vector<Device>()>;

    /// `search` runs on another thread when the menu first opens, and gives the CPU first.
    explicit DeviceMenu(QWidget* parent = nullptr, const Search& search = listDevices);

    /// As --device takes it: "cpu", or "cuda:0,cuda:1".
    const std::string& device() const { return m_device; }
    int threads() const { return m_threads; }

private:
    void findDevices(const Search& search);
    QAction* addNote(const QString& text);
    void addDevices(const std::vector<Device>& devices);
    void choose(const QAction* toggled);
    void addThreadCounts();
    void retitle();

    std::string m_device = "cpu";
    int m_threads;
    QAction* m_separator;
    QList<QAction*> m_choices;
};

} // namespace strata
