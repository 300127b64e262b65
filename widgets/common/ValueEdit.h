#pragma once

#include "settings/Settings.h"

#include <QWidget>

#include <filesystem>

namespace strata {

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
    void setValue(const Value& value);
    const Value& value() const { return m_value; }
    /// Why the text as it stands is no value. Empty if it is one.
    const QString& error() const { return m_error; }

    /// Where a relative path starts.
    void setFolder(const std::filesystem::path& folder) { m_folder = folder; }
    /// Texts that a line offers as the user types.
    virtual void setSuggestions(const QStringList&) {}

signals:
    void valueEdited();
    void errorChanged();

protected:
    ValueEdit(const Setting& setting, QWidget* parent);

    /// Lays out a widget. The first is the control.
    void add(QWidget* widget, int stretch = 1);
    virtual void display() = 0;
    /// Takes what the user gave. None stands for the default.
    void accept(Value value);
    /// Like accept(), or sets error().
    void acceptText(const QString& text);
    void revert();
    const std::filesystem::path& folder() const { return m_folder; }

    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void setError(const QString& error);
    bool isBeingEdited() const;
    bool step(int by);

    const Setting* m_setting;
    /// Not a focus proxy: that would make this a second tab stop, which leads back to the control.
    QWidget* m_control = nullptr;
    Value m_value;
    QString m_error;
    std::filesystem::path m_folder;
    bool m_displayed = false;
};

} // namespace strata
