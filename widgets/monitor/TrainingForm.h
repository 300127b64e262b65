#pragma once

#include "experiment/Training.h"

#include <QScrollArea>

class QComboBox;
class QVBoxLayout;

namespace strata {

class Document;
class SettingsForm;

/// Every setting of the document's `training` section, in groups, with each problem on its field.
class TrainingForm : public QScrollArea {
    Q_OBJECT

public:
    explicit TrainingForm(Document* document, QWidget* parent = nullptr);

signals:
    void rateTestRequested();

private:
    struct Group {
        SettingsForm* form;
        Settings Training::* part;
        /// What TrainingProblem::setting starts with.
        std::string prefix;
        /// None for all of the part's.
        std::vector<std::string> keys;
        /// Chooses the part's schema, where it has a choice of them.
        QComboBox* type = nullptr;
    };

    void addHeading(const QString& title, QWidget* control = nullptr);
    void addForm(Group group);
    void addGroup(const QString& title, std::vector<std::string> keys);
    void addTypedGroup(const QString& title, Settings Training::* part, const std::string& name,
                       const std::vector<Schema>& catalogue);
    std::vector<std::string> ungroupedKeys() const;
    void follow();

    Document* m_document;
    QVBoxLayout* m_layout;
    std::vector<Group> m_groups;
};

} // namespace strata
