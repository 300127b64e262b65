#pragma once

#include <QWidget>

#include <memory>

class QHBoxLayout;

namespace strata {

class MessageList;
class RunCharts;
struct RunData;
struct RunMessage;

/// One run, live or stored: its charts and its messages.
class RunCurves : public QWidget {
    Q_OBJECT

public:
    explicit RunCurves(QWidget* parent = nullptr);

    void setRun(std::shared_ptr<const RunData> run);
    /// Shows what the run has gained since the last call.
    void catchUp();
    /// The part of that which is cheap enough for every frame.
    void extendLines();

signals:
    void findingChosen(const strata::RunMessage& finding);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QHBoxLayout* createControls();

    std::shared_ptr<const RunData> m_run;
    RunCharts* m_charts;
    MessageList* m_messages;
    QWidget* m_lower;
};

} // namespace strata
