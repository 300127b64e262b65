#pragma once

#include "experiment/Experiment.h"

#include <QString>

/// Corrections to the open experiment's data.
namespace strata {

class Document;

/// Whether the document trains on the same files, so that what is seen of that experiment's data can be corrected.
bool hasDataOf(const Document& document, const Experiment& experiment);

/// What the document has for the sample that this one names, or else one that changes nothing.
Correction currentCorrection(const Document& document, const Correction& named);

/// "→ bees", "excluded", or empty for one that changes nothing.
QString describeCorrection(const Correction& correction);

/// As one step to undo. Paths may be absolute.
void applyCorrections(Document& document, const QString& description, const Corrections& corrections);

/// A free name beside the experiment's file, or for an untitled one in the user's data folder. A name is never used
/// again, since runs refer to it. Throws std::system_error.
std::filesystem::path newMaskFile(const Document& document, const Correction& correction, const std::string& ending);

} // namespace strata
