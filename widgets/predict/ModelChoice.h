#pragma once

#include "predict/Predictions.h"
#include "session/BackgroundTask.h"

#include <QComboBox>

namespace strata {

class RunSession;

/// Chooses what predicts: the run on show, all its folds together, or an export.
class ModelChoice : public QComboBox {
    Q_OBJECT

public:
    explicit ModelChoice(RunSession* session, QWidget* parent = nullptr);

    /// It is chosen until another run is shown.
    void useExport(const std::filesystem::path& file);
    /// None if there is nothing to predict with.
    std::optional<ModelSource> source() const;

signals:
    /// source() is another, or its run has a better checkpoint.
    void sourceChanged();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void followRun(bool movesOn);
    void offer();
    void askForExport();

    RunSession* m_session;
    std::filesystem::path m_run;
    std::optional<std::int64_t> m_step;
    std::vector<std::filesystem::path> m_folds;
    std::filesystem::path m_export;
    bool m_prefersExport = false;
    /// One for each entry but the last.
    std::vector<ModelSource> m_sources;
    int m_chosen = -1;
    BackgroundTask m_listing;
};

} // namespace strata
