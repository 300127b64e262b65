#include "evaluation/MaskPrediction.h"

#include "core/Error.h"
#include "core/Files.h"
#include "data/formats/MaskWriting.h"
#include "data/formats/SampleFile.h"
#include "evaluation/Inference.h"
#include "runs/Overwriting.h"
#include "runs/loop/Segmenter.h"

#include <algorithm>

namespace strata {

namespace fs = std::filesystem;

MaskFolder::MaskFolder(fs::path folder, const Experiment& experiment, const std::vector<fs::path>& inputs)
    : m_folder(std::move(folder)), m_experiment(experiment)
{
    requireNoInputOf(m_folder, experiment);
    std::error_code error;
    for (const fs::path& input : inputs) {
        if (fs::is_directory(input, error))
            requireNotInput(m_folder, input);
        else if (!input.empty())
            m_inputs.insert(targetOf(input));
    }
    if (fs::create_directories(m_folder, error); error)
        throw InputError("{}: the folder cannot be made: {}.", m_folder.string(), error.message());
}

fs::path MaskFolder::claim(const InputOrigin& origin)
{
    const bool isVolume = m_experiment.model.input.size() == 4 || data::hasEndingOf(origin.file.native(), "NIfTI");
    const char* volumeEnding = origin.file.extension() == ".nii" ? ".nii" : ".nii.gz";
    const fs::path file = m_folder / (origin.stem + (isVolume ? volumeEnding : ".png"));
    // A file beside the input may be one that a manifest lists later.
    std::error_code absent;
    const fs::path target = targetOf(file);
    if (m_inputs.contains(target) ||
        (fs::exists(target, absent) && target.parent_path() == targetOf(origin.file).parent_path())) {
        throw InputError("{}: its mask would replace {}, and an input is never overwritten. Choose another folder.",
                         origin.name, file.string());
    }
    Data data = m_experiment.data;
    forEachPath(data, [&](const std::string& path) {
        if (fs::exists(target, absent) &&
            *target.lexically_proximate(targetOf(m_experiment.resolve(path))).begin() != "..")
            throw InputError("{}: its mask would replace {}, which is part of the run's data.", origin.name,
                             file.string());
    });
    if (const auto [first, isNew] = m_claimed.emplace(file, origin.name); !isNew) {
        throw InputError("{}: its mask would replace {}, which is that of {}. Predict them into separate folders.",
                         origin.name, file.string(), first->second);
    }
    return file;
}

void MaskFolder::write(const fs::path& file, const InputOrigin& origin, const data::MaskCase& sample,
                       std::span<const PixelClass> classes) const
{
    fs::create_directories(file.parent_path());
    const data::Outline outline{sample.sizes(), classes, m_experiment.data.maskValues, m_experiment.data.maskColours,
                                sample.geometry()};
    if (file.extension() == ".png")
        data::writePngMask(file, outline);
    else
        data::writeNiftiMask(file, outline, origin.file);
}

std::vector<PixelClass> predictMask(const TrainedModel& model, const data::MaskCase& sample, const Progress& progress)
{
    Inference inference(model);
    std::vector<PixelClass> classes;
    Segmenter(inference.evaluator(), model.experiment.data, model.plan.output, model.experiment.training.batchSize(),
              [&] { report(progress, "Predicting", 0); })
        .segment(sample, &classes);
    return classes;
}

std::vector<RowId> areasOf(const MaskTally& tally, std::span<const PixelClass> classes, const data::MaskCase& sample,
                           const Experiment& experiment)
{
    const bool isVolume = experiment.model.input.size() == 4;
    double cell = 1;
    for (const data::Axis axis : data::allAxes)
        cell *= isVolume || sample.sizes()[axis] > 1 ? sample.geometry().spacing[axis] : 1;

    // Where the gaps are uneven, a slice reaches halfway to its neighbours.
    const std::vector<std::array<double, 3>>& offsets = sample.geometry().sliceOffsets;
    std::vector<double> cells(tally.areas().begin(), tally.areas().end());
    for (std::size_t slice = 0; slice < offsets.size(); ++slice) {
        const std::size_t below = std::max<std::size_t>(slice, 1) - 1;
        const std::size_t above = std::min(slice + 1, offsets.size() - 1);
        const double thickness = (offsets[above][0] - offsets[below][0]) / static_cast<double>(above - below);
        const std::size_t area = classes.size() / offsets.size();
        for (const PixelClass label : classes.subspan(slice * area, area))
            cells[label] += thickness / sample.geometry().spacing[0] - 1;
    }

    const Vocabulary vocabulary{.classes = experiment.data.classes};
    std::vector<RowId> columns;
    for (int label = 0; label < tally.classes(); ++label) {
        const std::string name = vocabulary.className(label);
        const std::int64_t count = tally.areas()[label];
        columns.push_back({name + (isVolume ? "_voxels" : "_pixels"), std::to_string(count)});
        if (cell > 0)
            columns.push_back({name + (isVolume ? "_mm3" : "_mm2"), fmt::format("{:.9g}", cell * cells[label])});
    }
    return columns;
}

} // namespace strata
