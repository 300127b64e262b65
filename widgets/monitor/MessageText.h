#pragma once

#include "runs/store/RunMessage.h"

#include <QCoreApplication>

namespace strata {

/// The words for what a run says.
class MessageText {
    Q_DECLARE_TR_FUNCTIONS(MessageText)

public:
    /// "Step 1,200: The run was resumed."
    static QString line(const RunMessage& message);
    /// A word or two for a chart: "Resumed", "Overfitting".
    static QString pin(const std::string& topic);
};

} // namespace strata
