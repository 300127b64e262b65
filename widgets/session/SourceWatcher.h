#pragma once

#include "experiment/Experiment.h"
#include "session/BackgroundTask.h"

#include <QTimer>

#include <optional>

namespace strata {

/// Notices when the files of some data change, by looking at them now and then while a page is visible.
class SourceWatcher : public QObject {
    Q_OBJECT

public:
    explicit SourceWatcher(QWidget* page);

    /// What the files are now is what they are compared with.
    void watch(const Experiment& experiment);

signals:
    void changed();

protected:
    bool eventFilter(QObject* page, QEvent* event) override;

private:
    void look();

    QWidget* m_page;
    std::vector<std::filesystem::path> m_paths;
    std::optional<std::size_t> m_stamp;
    QTimer m_pause;
    BackgroundTask m_looking;
};

} // namespace strata
