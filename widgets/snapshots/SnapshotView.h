#pragma once

#include <QWidget>

#include <memory>
#include <vector>

namespace strata {

struct Snapshot;

/// By rising step.
using Snapshots = std::vector<std::shared_ptr<const Snapshot>>;

/// The inside of one run: each tensor's histograms over time, figures by layer, and where the time goes.
class SnapshotView : public QWidget {
    Q_OBJECT

public:
    explicit SnapshotView(QWidget* parent = nullptr);
    ~SnapshotView() override;

    /// Cheap, and nothing if they are those that it has: call it whenever the run has news, or another is chosen.
    /// The chosen layer stays, and so does the step unless that was the latest. With none, it says why there may be
    /// none.
    void setSnapshots(const Snapshots& snapshots);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace strata
