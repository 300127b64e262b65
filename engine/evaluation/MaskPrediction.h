#pragma once

#include "core/Progress.h"
#include "data/Inputs.h"
#include "experiment/Experiment.h"
#include "tasks/MaskTally.h"

#include <map>
#include <set>

namespace strata {

struct TrainedModel;

/// Writes predicted masks into a folder, under the names of their inputs, and never over an input or each other.
class MaskFolder {
public:
    /// Throws InputError if the folder is part of an input, or of the data that the model was trained on.
    MaskFolder(std::filesystem::path folder, const Experiment& experiment,
               const std::vector<std::filesystem::path>& inputs);

    /// Where the sample's mask goes. Throws InputError if that is taken.
    std::filesystem::path claim(const InputOrigin& origin);
    void write(const std::filesystem::path& file, const InputOrigin& origin, const data::MaskCase& sample,
               std::span<const PixelClass> classes) const;

private:
    std::filesystem::path m_folder;
    const Experiment& m_experiment;
    std::set<std::filesystem::path> m_inputs;
    std::map<std::filesystem::path, std::string> m_claimed;
};

/// A class for each cell, in the order of the sample's file. It is worked out on the CPU.
std::vector<PixelClass> predictMask(const TrainedModel& model, const data::MaskCase& sample, const Progress& progress);

/// Each class's pixels or voxels and, where the spacing is known, its square or cubic millimetres. `classes` may be
/// empty unless the sample has slice offsets.
std::vector<RowId> areasOf(const MaskTally& tally, std::span<const PixelClass> classes, const data::MaskCase& sample,
                           const Experiment& experiment);

} // namespace strata
