#pragma once

#include "settings/WorkedValue.h"

#include <QWidget>

#include <filesystem>

class QLabel;

namespace strata {

/// What the field of a link offers.
struct LinkChoices {
    struct Source {
        QString path;
        QString shape;

        bool operator==(const Source&) const = default;
    };

    /// This says what holds while the link is not set.
    QString unset;
    std::vector<Source> sources;

    bool operator==(const LinkChoices&) const = default;
};

/// The control for one Setting: a check box, a list or a line of text, by its kind.
class ValueEdit : public QWidget {
    Q_OBJECT

public:
    /// The setting must outlive it.
    static ValueEdit* create(const Setting& setting, QWidget* parent);

    const Setting& setting() const { return *m_setting; }
    /// The part that takes the focus.
    QWidget* control() const { return m_control; }

    /// Leaves alone a text that is being typed, as long as the value is the one that it last gave.
    void setValue(const Value& value, const std::string& formula = {});
    const Value& value() const { return m_worked.value; }
    const WorkedValue& workedValue() const { return m_worked; }
    /// Why the text as it stands is no value. Empty if it is one.
    const QString& error() const { return m_error; }

    /// Where a relative path starts.
    void setFolder(const std::filesystem::path& folder) { m_folder = folder; }
    /// Texts that a line offers as the user types.
    virtual void setSuggestions(const QStringList&) {}
    virtual void setLinkChoices(const LinkChoices&) {}
    /// With variables, even none, a field of numbers takes formulas too.
    void setVariables(const std::optional<Variables>& variables) { m_variables = variables; }

signals:
    void valueEdited();
    void errorChanged();

protected:
    ValueEdit(const Setting& setting, QWidget* parent);

    /// Lays out a widget. The first is the control.
    void add(QWidget* widget, int stretch = 1);
    virtual void display() = 0;
    /// Takes what the user gave. None stands for the default.
    void accept(Value value, std::string formula = {});
    /// Like accept(), or sets error().
    void acceptText(const QString& text);
    void revert();
    /// The formula, or else the value, as a line shows it.
    QString lineText() const;
    const std::filesystem::path& folder() const { return m_folder; }

    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void setError(const QString& error);
    bool isBeingEdited() const;
    bool step(int by);
    void showResult();

    const Setting* m_setting;
    /// Not a focus proxy: that would make this a second tab stop, which leads back to the control.
    QWidget* m_control = nullptr;
    /// It stands beside a formula, and is made when the first is shown.
    QLabel* m_result = nullptr;
    WorkedValue m_worked;
    std::optional<Variables> m_variables;
    QString m_error;
    std::filesystem::path m_folder;
    bool m_displayed = false;
};

} // namespace strata
