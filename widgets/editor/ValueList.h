#pragma once

#include "graph/Edits.h"

#include <QWidget>

#include <functional>

class QGridLayout;
class QLineEdit;
class QPushButton;
class QToolButton;

namespace strata {

class Document;
class PlainLabel;

/// The model's named values, to add, change, rename and remove. As in any form, every valid keystroke applies at once.
class ValueList : public QWidget {
    Q_OBJECT

public:
    explicit ValueList(Document* document, QWidget* parent = nullptr);

    /// Shows the document's values, in place of any text that was refused.
    void refresh();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Row {
        QLineEdit* name = nullptr;
        QLineEdit* number = nullptr;
        QToolButton* remove = nullptr;
    };

    const Model& model() const;
    void addRow();
    void add();
    void applyNumber(int index);
    /// Makes one undoable step, or says why `edit` is refused. `field` is the one that is being typed in, if any.
    void apply(const QString& description, const std::function<EditedModel()>& edit, QLineEdit* field = nullptr);
    void showRefusal(const QString& cause, QLineEdit* field);

    Document* m_document;
    QGridLayout* m_grid;
    PlainLabel* m_refusal;
    QPushButton* m_add;
    /// Spare rows are hidden, since a row's own button may be what removes it.
    std::vector<Row> m_rows;
    QLineEdit* m_typedIn = nullptr;
    QLineEdit* m_refused = nullptr;
};

} // namespace strata
