#pragma once

#include "settings/Formula.h"
#include "settings/Settings.h"

#include <QWidget>

#include <filesystem>
#include <optional>

class QGridLayout;

namespace strata {

class PlainLabel;
class ValueEdit;
struct LinkChoices;

/// A form for any Settings, made from their schema. Every valid keystroke applies at once; what is not valid is
/// explained under its field and changes nothing.
class SettingsForm : public QWidget {
    Q_OBJECT

public:
    /// The same in every form, so that forms above each other line up.
    static constexpr int labelWidth = 104;

    explicit SettingsForm(QWidget* parent = nullptr);

    /// Shows `keys` in their order, passing over those that the schema lacks, or with none given every setting.
    /// Call it after every change: the field that is being typed in keeps its text and its cursor.
    void setSettings(const Settings& settings, const std::vector<std::string>& keys = {});
    /// Fields that are left empty show these values, which were worked out for them. It has the same schema.
    void showInForce(const Settings& resolved);
    /// With every edit so far. Needs an earlier setSettings().
    const Settings& settings() const { return *m_settings; }

    /// What is wrong with values that are valid on their own, by key. Replaces the earlier problems.
    void setProblems(const std::map<std::string, std::string>& problems);
    /// Where relative paths start, for the Browse buttons.
    void setFolder(const std::filesystem::path& folder);
    /// What a line of text offers as the user types. Lasts as long as the key is shown.
    void setSuggestions(std::string_view key, const QStringList& suggestions);
    /// What a link's list offers. Lasts as long as the key is shown.
    void setLinkChoices(std::string_view key, const LinkChoices& choices);
    /// With variables, even none, the fields of numbers take formulas too.
    void setVariables(const std::optional<Variables>& variables);

    /// The control for a key, whose objectName() is the key. Null if it is not shown.
    QWidget* field(std::string_view key) const;
    /// What stands under a field. Empty if nothing does.
    QString message(std::string_view key) const;

signals:
    /// The user gave `key` another value, which settings() now holds.
    void edited(const QString& key);
    /// The text in the field of `key` is refused for another reason than before, or no longer is.
    void errorChanged(const QString& key);

private:
    struct Row {
        PlainLabel* label = nullptr;
        ValueEdit* edit = nullptr;
        PlainLabel* message = nullptr;
    };

    Row createRow(const Setting& setting);
    void rebuild(const std::vector<const Setting*>& shown);
    void showMessage(const Row& row);
    const Row* find(std::string_view key) const;

    std::optional<Settings> m_settings;
    std::map<std::string, std::string> m_problems;
    std::filesystem::path m_folder;
    std::optional<Variables> m_variables;
    std::vector<Row> m_rows;
    QGridLayout* m_layout;
};

} // namespace strata
