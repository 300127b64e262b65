#pragma once

#include "data/Inputs.h"
#include "experiment/Experiment.h"
#include "tasks/MaskTally.h"

#include <map>
#include <set>

namespace strata {

/// Writes predicted masks into a folder, under the names of their inputs, and never over an input or each other.
class MaskFolder {
public:
    /// Throws InputError if the folder is part of an input, or of the data that the model was trained on.
    MaskFolder(std::filesystem::path folder, const Experiment& experiment,
               const std::vector<std::filesystem::path>& inputs);

    /// Where the sample's mask goes. Throws InputError if that is taken.
    std::filesystem::path claim(const InputOrigin& origin, const data::MaskCase& sample);
    void write(const std::filesystem::path& file, const InputOrigin& origin, const data::MaskCase& sample,
               std::span<const PixelClass> classes) const;

private:
    std::filesystem::path m_folder;
    const Experiment& m_experiment;
    std::set<std::filesystem::path> m_inputs;
    std::map<std::filesystem::path, std::string> m_claimed;
};

/// Each class's pixels or voxels and, where the spacing is known, its square or cubic millimetres.
std::vector<RowId> areasOf(const MaskTally& tally, const data::MaskCase& sample, const Experiment& experiment);

} // namespace strata
