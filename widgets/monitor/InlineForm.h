#pragma once

#include <QFrame>

class QGridLayout;
class QPushButton;

namespace strata {

class PlainLabel;
class ValueEdit;
struct Setting;

/// A row of fields that opens within the page to complete one command, and says what that will do. Hidden until open().
class InlineForm : public QFrame {
    Q_OBJECT

protected:
    /// What the command would do with the fields as they stand, or why it cannot be done.
    struct Outlook {
        QString text;
        bool isPossible = true;
    };

    InlineForm(const char* name, const QString& command, QWidget* parent);

    void addField(const QString& label, QWidget* field);
    /// The setting must outlive the form.
    ValueEdit* addValue(const Setting& setting);
    void relabel(ValueEdit* value, const QString& label);

    void open();
    void review();
    virtual Outlook outlook() const = 0;
    virtual void carryOut() = 0;

    void keyPressEvent(QKeyEvent* event) override;

private:
    QGridLayout* m_fields;
    PlainLabel* m_outlook;
    QPushButton* m_confirm;
    QPushButton* m_cancel;
    QList<QWidget*> m_controls;
    QList<ValueEdit*> m_values;
};

} // namespace strata
