#pragma once

#include "sweeps/Sweep.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPushButton;
class QSpinBox;
class QVBoxLayout;

namespace strata {

class BackgroundTask;
class Document;
class PlainLabel;

/// Makes a sweep, repeats or folds of the open experiment.
class SweepForm : public QWidget {
    Q_OBJECT

public:
    explicit SweepForm(const Document* document, QWidget* parent = nullptr);

signals:
    /// Every trial of it has been checked.
    void made(const strata::Sweep& sweep);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct AxisRow {
        QWidget* widget;
        QComboBox* key;
        QLineEdit* values;
    };

    QWidget* makeFields();
    void addAxis();
    void orderTabs();
    void followDocument();
    void offerKeys(const AxisRow& row) const;
    /// Throws InputError.
    Sweep plan() const;
    void review();
    void submit();
    void say(const QString& text, bool isProblem);

    const Document* m_document;
    /// The open experiment's, by dotted key.
    std::map<std::string, std::string> m_values;
    std::vector<AxisRow> m_axes;
    QVBoxLayout* m_axisRows;
    QPushButton* m_more;
    QComboBox* m_search;
    QSpinBox* m_draws;
    QSpinBox* m_seeds;
    QCheckBox* m_crossValidates;
    QSpinBox* m_folds;
    QCheckBox* m_stopsPoor;
    PlainLabel* m_summary;
    QPushButton* m_submit;
    BackgroundTask* m_checking;
};

} // namespace strata
