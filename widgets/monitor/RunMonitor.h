#pragma once

#include <QWidget>

#include <memory>

class QHBoxLayout;

namespace strata {

class MessageList;
class Notice;
class RunCharts;
class RunHeader;
struct RunData;

/// One run, live or stored: its figures, charts and messages, and why it failed if it did.
class RunMonitor : public QWidget {
    Q_OBJECT

public:
    explicit RunMonitor(QWidget* parent = nullptr);

    void setRun(std::shared_ptr<const RunData> run);
    /// Shows what the run has gained since the last call.
    void catchUp();

private:
    QHBoxLayout* createControls();

    std::shared_ptr<const RunData> m_run;
    RunHeader* m_header;
    Notice* m_failure;
    RunCharts* m_charts;
    MessageList* m_messages;
};

} // namespace strata
