#pragma once

#include "graph/Edits.h"

/// Layers as the clipboard holds them: a JSON list, or {"values": ..., "layers": ...} if they use named values.
namespace strata {

std::string copyAsText(const Model& model, const Selection& selection);
/// The formulas in a bare list refer to the model's own values. Throws InputError.
EditedModel pasteText(const Model& model, const LayerAddress& position, std::string_view text);

} // namespace strata
