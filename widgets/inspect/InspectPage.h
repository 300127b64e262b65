#pragma once

#include <QWidget>

#include <filesystem>
#include <memory>

class QPushButton;
class QStackedWidget;
class QTabWidget;

namespace strata {

class BackgroundTask;
class ConfusionTab;
class Document;
class EmptyState;
class CheckpointScorer;
class FoldsTab;
class InspectHeader;
class LabelsTab;
class MapCard;
class Notice;
class ProgressTask;
class RunSession;
class SampleTab;
class SampleViewer;
class ScoresTab;
class SourceWatcher;
struct ScoredSplit;
struct TrainedModel;

/// Shows what any checkpoint of the run on show gets right and wrong, and why. It starts no work while it is hidden.
class InspectPage : public QWidget {
    Q_OBJECT

public:
    InspectPage(Document* document, RunSession* session, QWidget* parent = nullptr);

    /// Shows what the model makes of files or folders, as soon as it is loaded.
    void predict(const QStringList& paths);

signals:
    void trainRequested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void addTab(QWidget* content, const QString& title);
    void followRun(bool movesOn);
    void followScorer();
    void showModel();
    void showScored();
    void showPlaceholders();
    void showSamples(const std::vector<std::uint32_t>& rows, int index);
    void showOriginals(const std::vector<std::uint32_t>& rows, int index);
    bool labelsPixels() const;
    void chooseFiles();
    void readFiles();

    RunSession* m_session;
    CheckpointScorer* m_scorer;
    /// What the tabs have been given.
    std::shared_ptr<const TrainedModel> m_model;
    std::shared_ptr<const ScoredSplit> m_scored;
    /// Dropped before the model was loaded.
    std::vector<std::filesystem::path> m_files;
    bool m_showsFiles = false;
    /// The samples that the Sample tab and the viewer step through, unless they show files.
    std::vector<std::uint32_t> m_rows;

    QStackedWidget* m_stack;
    EmptyState* m_empty;
    QPushButton* m_train;
    InspectHeader* m_header;
    Notice* m_notice;
    QTabWidget* m_tabs;
    FoldsTab* m_folds;
    ConfusionTab* m_confusion;
    ScoresTab* m_scores;
    LabelsTab* m_labels;
    SampleTab* m_sample;
    SampleViewer* m_viewer;
    MapCard* m_filters;
    ProgressTask* m_reading;
    BackgroundTask* m_drawing;
    SourceWatcher* m_watcher;
};

} // namespace strata
