#pragma once

#include "model/Settings.h"

#include <QWidget>

#include <filesystem>
#include <optional>

class QFormLayout;

namespace strata {

class SettingField;

/// A form for any Settings, made from their schema. Every valid keystroke applies at once; what is not valid is
/// explained under its field and changes nothing.
class SettingsForm : public QWidget {
    Q_OBJECT

public:
    explicit SettingsForm(QWidget* parent = nullptr);

    /// Shows `keys` in their order, passing over those that the schema lacks, or with none given every setting.
    /// Call it after every change: a field whose text already means its value keeps its text and its cursor.
    void setSettings(const Settings& settings, const std::vector<std::string>& keys = {});
    /// With every edit so far. Needs an earlier setSettings().
    const Settings& settings() const { return *m_settings; }

    /// What is wrong with values that are valid on their own, by key. Replaces the earlier problems.
    void setProblems(const std::map<std::string, std::string>& problems);
    /// Where relative paths start, for the Browse buttons.
    void setFolder(const std::filesystem::path& folder);

    /// The control for a key, whose objectName() is the key. Null if it is not shown.
    QWidget* field(std::string_view key) const;

signals:
    /// The user gave `key` another value, which settings() now holds.
    void edited(const QString& key);

private:
    void rebuild(const std::vector<const Setting*>& shown);

    std::optional<Settings> m_settings;
    std::filesystem::path m_folder;
    std::vector<SettingField*> m_fields;
    QFormLayout* m_layout;
};

} // namespace strata
