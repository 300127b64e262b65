#pragma once

#include "dataset/GetDataPanel.h"
#include "dataset/OpenData.h"
#include "session/ProgressTask.h"

#include <QTimer>
#include <QWidget>

class QPushButton;
class QStackedWidget;
class QTabWidget;

namespace strata {

class CheckPanel;
class ClassTable;
class ColumnTable;
class DataSettings;
class Document;
class Notice;
class PlainLabel;
class SamplePanel;
class SampleViewer;
class SettingsList;
class SourceWatcher;
class SuggestionPanel;

/// The document's data: its settings, its samples, its classes, its augmentations and its faults.
/// It reads nothing while it is hidden.
class DataPage : public QWidget {
    Q_OBJECT

public:
    explicit DataPage(Document* document, DownloadCatalogue catalogue = publicCatalogue(), QWidget* parent = nullptr);

    /// Trains on these folders or files from now on, and checks them. A document without layers gets a suggestion.
    void useData(const QStringList& paths);
    SuggestionPanel* suggestion() const { return m_suggestion; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* createHeader();
    QWidget* createBanners();
    QWidget* createSamplesTab();
    QWidget* createAugmentationTab();
    void followDocument();
    void open();
    void showData(OpenData opened);
    void showAdvice();
    void forgetData();
    void showColumns(const std::vector<TableColumn>& columns);
    void applyRoles();
    /// The split on show, at this row or else where the viewer stands.
    void view(std::optional<std::uint32_t> row);

    Document* m_document;
    /// What m_opened answers, or will once it has been read.
    std::optional<DataRequest> m_request;
    OpenData m_opened;
    /// The source that m_opened has the survey of.
    Source m_surveyed;
    bool m_isCurrent = false;
    bool m_checkWhenOpen = false;
    /// Whether only the corrections have changed since m_opened was read.
    bool m_isOnlyCorrected = false;
    QTimer m_typingPause;

    DataSettings* m_settings;
    PlainLabel* m_title;
    PlainLabel* m_facts;
    QPushButton* m_suggest;
    SuggestionPanel* m_suggestion;
    Notice* m_synthetic;
    Notice* m_advice;
    QTabWidget* m_tabs;
    QStackedWidget* m_samplesOrHint;
    SamplePanel* m_samples;
    SamplePanel* m_augmented;
    SampleViewer* m_viewer;
    SettingsList* m_augmentations = nullptr;
    ColumnTable* m_columns;
    ClassTable* m_classes;
    CheckPanel* m_check;
    SourceWatcher* m_watcher;
    ProgressTask m_opening;
};

} // namespace strata
