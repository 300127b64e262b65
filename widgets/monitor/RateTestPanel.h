#pragma once

#include <QWidget>

#include <memory>

namespace strata {

struct RunRequest;

/// Runs the learning-rate range test off the window's thread, draws loss against rate as it goes, and offers a rate.
class RateTestPanel : public QWidget {
    Q_OBJECT

public:
    explicit RateTestPanel(QWidget* parent = nullptr);
    /// Cancels a test that is under way.
    ~RateTestPanel() override;

    /// Takes the request's experiment, device and threads. It replaces a test that is under way.
    void start(const RunRequest& request);
    void cancel();

signals:
    /// The user took the rate on offer. withPeakRate() in runs/RateTest.h puts it into any schedule.
    void rateChosen(double rate);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace strata
