#pragma once

#include <QMenu>

#include <string>
#include <vector>

namespace strata {

struct Device;

/// Chooses where the next run trains. Its title says what is chosen.
class DeviceMenu : public QMenu {
    Q_OBJECT

public:
    explicit DeviceMenu(QWidget* parent = nullptr);

    const std::string& device() const { return m_device; }
    int threads() const { return m_threads; }

private:
    void addDevices(const std::vector<Device>& devices);
    void addThreadCounts();
    void retitle();

    std::string m_device = "cpu";
    int m_threads;
    QAction* m_separator;
};

} // namespace strata
