#pragma once

#include "experiment/Data.h"

#include <QWidget>

#include <filesystem>

class QToolButton;

namespace strata {

class PlainLabel;
class SettingsForm;

/// One split's path under a heading, and on request the options of its format.
class SourceEditor : public QWidget {
    Q_OBJECT

public:
    explicit SourceEditor(const QString& title, QWidget* parent = nullptr);

    /// `detected` is the format that the source is taken to have if it states none. It may be empty.
    void setSource(const Source& source, const std::string& detected, const std::filesystem::path& folder);

    /// Beside the heading, such as how many samples the split has.
    void setNote(const QString& note);

signals:
    void edited(const strata::Source& source, const QString& key);

private:
    void showOptions();

    Source m_source;
    PlainLabel* m_note;
    QToolButton* m_toggle;
    SettingsForm* m_path;
    SettingsForm* m_options;
};

} // namespace strata
