#pragma once

#include "graph/Edits.h"

#include <QScrollArea>

#include <set>

class QComboBox;
class QLineEdit;
class QPushButton;
class QToolButton;

namespace strata {

class Document;
class LayerActions;
class Notice;
class PlainLabel;
class SettingsForm;
class StackView;
class ValueList;

/// The settings and the arithmetic of the stack's current layer, or else the input shape, the experiment's name and
/// the model's named values.
class LayerForm : public QScrollArea {
    Q_OBJECT

public:
    LayerForm(Document* document, StackView* stack, LayerActions* actions, QWidget* parent = nullptr);

    /// "name", or a setting's key. Without one, the first setting.
    void focusField(const QString& key = {});

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void refresh();
    void showExperiment();
    void showLayer(const Layer& layer);
    void showTypes(const Layer& layer);
    void showSettings(const Settings& settings);
    void showProblem();
    /// Offers to make a named value of a word that was typed in place of a number.
    void offerNaming(const QString& key);
    void showFacts(const std::vector<const PlannedLayer*>& uses);

    void applySetting(const QString& key);
    void applyExperimentSetting(const QString& key);
    void applyName(const QString& name);
    const Problem* problem() const;

    Document* m_document;
    StackView* m_stack;
    LayerActions* m_actions;
    /// Empty for the input and the experiment.
    LayerAddress m_address;
    bool m_renaming = false;
    bool m_showsAll = false;
    /// These rarely used settings have been in use since the layer was selected. They stay, so that a field does not
    /// vanish as it is typed in.
    std::set<std::string> m_revealed;

    PlainLabel* m_title;
    PlainLabel* m_help;
    Notice* m_problem;
    QPushButton* m_fix;
    QPushButton* m_nameNumber;
    std::optional<EditedModel> m_named;
    QWidget* m_identity;
    QLineEdit* m_name;
    PlainLabel* m_nameProblem;
    PlainLabel* m_typeLabel;
    QComboBox* m_type;
    SettingsForm* m_form;
    QToolButton* m_more;
    ValueList* m_values;
    QFrame* m_card;
    PlainLabel* m_arithmetic;
    PlainLabel* m_facts;
};

} // namespace strata
