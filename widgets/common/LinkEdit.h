#pragma once

#include "common/ValueEdit.h"

class QComboBox;

namespace strata {

/// Chooses the earlier layers that a link names. A setting of several links has a list for each, and one to add
/// another.
class LinkEdit : public ValueEdit {
    Q_OBJECT

public:
    LinkEdit(const Setting& setting, QWidget* parent);

    void setLinkChoices(const LinkChoices& choices) override;

private:
    void display() override;
    std::vector<std::string> paths() const;
    void addList();
    void fillList(QComboBox& list, const QString& none, const QString& path) const;
    void choose(std::size_t index);

    LinkChoices m_choices;
    /// A list that is no longer needed is hidden, since its own signal may be what brought that about.
    std::vector<QComboBox*> m_lists;
};

} // namespace strata
