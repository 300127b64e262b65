#pragma once

#include "experiment/Data.h"

#include <QWidget>

class QBoxLayout;
class QToolButton;

namespace strata {

class PlainLabel;
class SettingsForm;

/// The problems whose place starts with `prefix`, by the rest of their place.
std::map<std::string, std::string> problemsUnder(const std::vector<DataProblem>& problems, const std::string& prefix);

/// An ordered list of things from a catalogue, each on a card with its form, and a button that adds one.
class SettingsList : public QWidget {
    Q_OBJECT

public:
    /// `key` is the list's in the `data` section. The schemas must outlive it.
    SettingsList(std::string key, const std::vector<const Schema*>& catalogue, const QString& addText,
                 QWidget* parent = nullptr);

    void setItems(const std::vector<Settings>& items, const std::vector<DataProblem>& problems);

signals:
    /// `field` is as for Document::edit().
    void edited(const std::vector<strata::Settings>& items, const QString& field);

private:
    struct Card {
        QWidget* frame = nullptr;
        PlainLabel* title = nullptr;
        QToolButton* up = nullptr;
        QToolButton* down = nullptr;
        SettingsForm* form = nullptr;
    };

    Card createCard(std::size_t index);
    void change(const std::function<void(std::vector<Settings>&)>& edit, const QString& field = {});

    std::string m_key;
    std::vector<Settings> m_items;
    /// Those beyond the items are hidden.
    std::vector<Card> m_cards;
    QBoxLayout* m_layout;
};

} // namespace strata
