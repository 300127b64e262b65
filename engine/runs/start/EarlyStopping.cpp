#include "runs/start/EarlyStopping.h"

#include "core/Text.h"

#include <fmt/core.h>

namespace strata {

std::optional<std::string> reasonToStopEarly(const Training& training, const RunPosition& position,
                                             const Scores& scores)
{
    const Settings& settings = training.settings;
    if (settings.has("target_loss")) {
        const std::optional<double> validated = scores.find("validation/loss");
        const std::optional<double> loss = validated ? validated : position.closedLoss;
        if (loss && *loss <= settings.number("target_loss"))
            return fmt::format("Ended early: the {} loss is {:.4g}, and the target was {:.4g}.",
                               validated ? "validation" : "epoch's training", *loss, settings.number("target_loss"));
    }
    if (settings.has("patience") && position.validationsWaited >= settings.integer("patience"))
        return fmt::format("Ended early: {} brought no improvement.",
                           counted(position.validationsWaited, "validation in a row", "validations in a row"));
    return std::nullopt;
}

} // namespace strata
