#pragma once

#include <QComboBox>

namespace strata {

/// A drop-down list that has no label beside it, and is as wide as its entries.
inline QComboBox* makeChoice(const char* name, const QString& accessibleName)
{
    auto* choice = new QComboBox;
    choice->setObjectName(name);
    choice->setAccessibleName(accessibleName);
    choice->setToolTip(accessibleName);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    return choice;
}

} // namespace strata
