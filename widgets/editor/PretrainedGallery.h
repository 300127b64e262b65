#pragma once

#include "session/BackgroundTask.h"
#include "suggest/Pretrained.h"

#include <QWidget>

class QStandardItemModel;
class QTreeView;

namespace strata {

/// The pretrained models with their sizes, licences and times. It asks nothing of the hub.
class PretrainedGallery : public QWidget {
    Q_OBJECT

public:
    explicit PretrainedGallery(QWidget* parent = nullptr);

signals:
    void chosen(const strata::PretrainedModel* model);
    void comparisonRequested(const std::vector<strata::Experiment>& models);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void addRow(const PretrainedModel& model);
    /// Times one model after another, while the gallery is on show.
    void timeNext();

    QStandardItemModel* m_rows;
    QTreeView* m_table;
    int m_timed = 0;
    BackgroundTask m_timing;
};

} // namespace strata
