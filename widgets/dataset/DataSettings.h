#pragma once

#include "data/Survey.h"

#include <QScrollArea>

#include <optional>

class QBoxLayout;

namespace strata {

class Document;
class SettingsForm;
class SettingsList;
class SourceEditor;
struct OpenData;

/// Edits all of the document's `data` section but its augmentations.
class DataSettings : public QScrollArea {
    Q_OBJECT

public:
    explicit DataSettings(Document* document, QWidget* parent = nullptr);

    /// Gives the splits their sizes, and decides which options and columns are offered.
    void setOpened(const OpenData& opened);

private:
    using Change = std::function<void(Data&, const Settings&)>;

    void addSource(const QString& title, Source Data::* source);
    /// `change` writes the form's settings into the data.
    SettingsForm* addForm(const Change& change);
    void addHeading(const QString& title);
    void edit(const QString& field, const std::function<void(Data&)>& change);
    void refresh();

    Document* m_document;
    std::optional<Survey> m_survey;
    /// Whether the training data was last found to be unreadable, or there was none.
    bool m_isMending = false;
    QBoxLayout* m_layout = nullptr;
    /// In the order of allSplits.
    std::vector<std::pair<SourceEditor*, Source Data::*>> m_sources;
    SettingsForm* m_share = nullptr;
    SettingsForm* m_scaleType = nullptr;
    SettingsForm* m_scale = nullptr;
    SettingsForm* m_targetScaleType = nullptr;
    SettingsForm* m_targetScale = nullptr;
    SettingsForm* m_general = nullptr;
    SettingsForm* m_labels = nullptr;
    SettingsForm* m_useFolds = nullptr;
    SettingsForm* m_folds = nullptr;
    SettingsList* m_watch = nullptr;
};

} // namespace strata
