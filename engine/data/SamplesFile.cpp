#include "data/SamplesFile.h"

#include "core/Error.h"
#include "core/Files.h"
#include "data/Loader.h"
#include "data/formats/Npy.h"
#include "data/formats/Npz.h"
#include "data/formats/ScratchFolder.h"

#include <algorithm>
#include <fstream>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// An .npy file that grows row by row.
template <typename Number>
class ArrayFile {
public:
    ArrayFile(fs::path file, const Shape& shape)
        : m_file(std::move(file)), m_stream(m_file, std::ios::binary), m_shape(shape)
    {
        writeHeader();
    }

    void append(const std::vector<Number>& values)
    {
        m_stream.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number));
        m_values += std::ssize(values);
    }

    fs::path finish()
    {
        m_stream.seekp(0);
        writeHeader();
        m_stream.close();
        if (!m_stream)
            throw std::runtime_error(fmt::format("{} cannot be written. Is the disk full?", m_file.string()));
        return m_file;
    }

private:
    void writeHeader()
    {
        std::vector<std::int64_t> sizes{m_values / elementCount(m_shape)};
        sizes.insert(sizes.end(), m_shape.begin(), m_shape.end());
        m_stream << data::npyHeader(fmt::format("{}{}{}", std::endian::native == std::endian::little ? '<' : '>',
                                                std::is_integral_v<Number> ? 'i' : 'f', sizeof(Number)),
                                    sizes);
    }

    fs::path m_file;
    std::ofstream m_stream;
    Shape m_shape;
    std::int64_t m_values = 0;
};

template <typename Stored, typename Number>
fs::path writeArray(const fs::path& file, const Shape& shape, const std::vector<Number>& values)
{
    ArrayFile<Stored> array(file, shape);
    array.append({values.begin(), values.end()});
    return array.finish();
}

fs::path writeLabels(const fs::path& file, const Batch& all)
{
    if (!all.targets.empty())
        return writeArray<float>(file, {static_cast<int>(all.targets.size() / all.samples)}, all.targets);
    if (all.texts.empty())
        return writeArray<std::int64_t>(file, {}, all.classes);
    const std::size_t longest = std::ranges::max(all.texts, {}, &std::vector<int>::size).size();
    std::vector<int> padded(all.texts.size() * longest);
    for (std::size_t line = 0; line < all.texts.size(); ++line)
        std::ranges::copy(all.texts[line], &padded[line * longest]);
    return writeArray<std::int64_t>(file, {static_cast<int>(longest)}, padded);
}

/// Pixels that do not count keep the ignored value, unless that is the number of a class.
std::vector<std::int64_t> storedMasks(const Batch& batch, const Data& data)
{
    const MaskValue ignored = data.ignoredValue().value_or(ignoredPixel);
    const bool isAmbiguous =
        ignored >= 0 && ignored < std::ssize(data.maskValues) && data.maskValues[ignored] != ignored;
    std::vector<std::int64_t> masks(batch.masks.begin(), batch.masks.end());
    std::ranges::replace(masks, ignoredPixel, isAmbiguous || isColour(ignored) ? ignoredPixel : ignored);
    return masks;
}

} // namespace

SavedSamples saveSamples(const Dataset& dataset, const Subset& subset, const fs::path& file, const Progress& progress)
{
    constexpr int batchSize = 32;
    if (std::error_code ignored; fs::is_directory(file, ignored))
        throw InputError("{} is a folder. Name a file that ends in .npz.", file.string());
    Loader loader(dataset, subset, batchSize);
    const Batch* batch = loader.next();
    if (!batch)
        throw InputError("The {} split has no samples.", subset.name);

    const fs::path target = targetOf(file);
    const data::ScratchFolder scratch(target.parent_path());
    ArrayFile<float> inputs(scratch.path() / "x", batch->shape);
    std::optional<ArrayFile<std::int64_t>> masks;
    if (!batch->masks.empty())
        masks.emplace(scratch.path() / "y", Shape(batch->shape.begin(), batch->shape.end() - 1));
    Batch labels;
    for (; batch; batch = loader.next()) {
        report(progress, "Writing samples", labels.samples, subset.size());
        inputs.append(batch->inputs);
        if (masks)
            masks->append(storedMasks(*batch, dataset.resolved()));
        labels.samples += batch->samples;
        std::ranges::copy(batch->classes, std::back_inserter(labels.classes));
        std::ranges::copy(batch->targets, std::back_inserter(labels.targets));
        std::ranges::copy(batch->texts, std::back_inserter(labels.texts));
        std::ranges::copy(batch->widths, std::back_inserter(labels.widths));
    }
    std::map<std::string, fs::path> members{
        {"x.npy", inputs.finish()}, {"y.npy", masks ? masks->finish() : writeLabels(scratch.path() / "y", labels)}};
    if (!labels.widths.empty())
        members["widths.npy"] = writeArray<std::int64_t>(scratch.path() / "widths", {}, labels.widths);
    // The archive's own draft is then in the scratch folder too, and does not outlast a kill.
    data::writeZip(scratch.path() / "archive", members);
    fs::rename(scratch.path() / "archive", target);
    return {labels.samples, loader.takeWarnings()};
}

} // namespace strata
