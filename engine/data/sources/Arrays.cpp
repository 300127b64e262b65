#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Idx.h"
#include "data/formats/Npy.h"
#include "data/formats/Npz.h"
#include "data/formats/Unicode.h"
#include "data/sources/Readers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

class ArrayStore : public Store {
public:
    ArrayStore(Array array, bool channelsFirst) : m_array(std::move(array)), m_channelsFirst(channelsFirst) {}

    std::uint32_t size() const override { return m_array.count; }
    Sample read(std::uint32_t position, int /*enoughSide*/) const override
    {
        return m_channelsFirst ? channelsLast(m_array.sample(position)) : m_array.sample(position);
    }
    std::string name(std::uint32_t position) const override
    {
        return fmt::format("{}, sample {}", m_array.bytes.name(), position);
    }
    std::uint64_t stamp() const override
    {
        constexpr std::int64_t bytesLookedAt = 4 << 20;
        const std::int64_t probes = std::clamp<std::int64_t>(bytesLookedAt / m_array.stride, 1, 256);
        std::uint64_t hash = m_array.count;
        for (std::int64_t item = 0; item < m_array.count; item += ceilDivide(m_array.count, probes))
            hash = hashed(hash, m_array.sample(item).values);
        return hash;
    }

    std::uint64_t probe(std::uint32_t position) const override
    {
        return probeBytes(m_array.bytes, m_array.offset + position * m_array.stride, readingCost(position));
    }

    std::int64_t readingCost(std::uint32_t /*position*/) const override
    {
        return elementCount(m_array.shape) * m_array.type.size;
    }

private:
    Array m_array;
    bool m_channelsFirst;
};

std::string labelText(double number)
{
    return std::isfinite(number) ? fmt::format("{}", number == 0 ? 0.0 : number) : "";
}

Labels labelsIn(const Array& array, const Request& request)
{
    const bool isText = array.holds == Array::Holds::Texts;
    const std::int64_t width = elementCount(array.shape) / (isText ? array.shape.back() : 1);
    const bool isOneHot = width > 1 && request.task && request.task->type->takes(LabelKind::Classes);
    if (isText && width > 1)
        throw InputError("{}: each sample has {} texts. Give it one.", array.bytes.name(), width);

    Labels labels{.targetCount = width > 1 && !isOneHot ? width : 0};
    for (std::int64_t item = 0; item < array.count; ++item) {
        if (item % 1024 == 0)
            report(request.progress, "Reading labels", item, array.count);
        if (isText) {
            labels.add(array.text(item));
            continue;
        }
        const std::vector<double> numbers = array.numbers(item);
        if (width == 1) {
            labels.add(labelText(numbers.front()));
        } else if (!isOneHot) {
            labels.targets.insert(labels.targets.end(), numbers.begin(), numbers.end());
        } else if (std::ranges::count(numbers, 0) == width - 1 && std::ranges::count(numbers, 1) == 1) {
            labels.add(std::to_string(std::ranges::find(numbers, 1) - numbers.begin()));
        } else {
            throw InputError("{}: sample {} has {} numbers, but cross_entropy needs one class. For numbers, choose mse "
                             "or binary_cross_entropy.",
                             array.bytes.name(), item, width);
        }
    }
    return labels;
}

/// The file of labels that the options name, or whose name differs from that of the samples in the usual way.
std::optional<fs::path> labelsFile(const fs::path& file, const Request& request)
{
    if (!request.needsLabels)
        return std::nullopt;
    for (const char* key : {"labels", "masks"}) {
        if (request.options.has(key))
            return request.resolve(request.options.text(key));
    }

    const std::string name = file.filename().string();
    constexpr std::array<std::pair<std::string_view, std::string_view>, 10> swaps{{{"images", "labels"},
                                                                                   {"images", "masks"},
                                                                                   {"image", "label"},
                                                                                   {"data", "labels"},
                                                                                   {"features", "labels"},
                                                                                   {"x_", "y_"},
                                                                                   {"X_", "y_"},
                                                                                   {"x.", "y."},
                                                                                   {"X.", "y."},
                                                                                   {"X", "Y"}}};
    for (const auto& [from, to] : swaps) {
        if (name.find(from) == std::string::npos)
            continue;
        std::string other = std::string(name).replace(name.rfind(from), from.size(), to);
        if (const std::size_t at = other.find("idx"); at != std::string::npos && std::isdigit(other[at + 3]) != 0)
            other[at + 3] = '1';
        const fs::path path = file.parent_path() / other;
        for (const fs::path& candidate :
             {path, path.extension() == ".gz" ? fs::path(path).replace_extension() : fs::path(path) += ".gz"}) {
            if (std::error_code ignored; fs::exists(candidate, ignored))
                return candidate;
        }
    }
    throw InputError(R"({}: its labels are not beside it, in a file named with "labels" for "images" or "y" for "x". )"
                     R"(Give "labels".)",
                     file.string());
}

Part readWithLabelsFile(std::string format, const Array& samples, const fs::path& file, const Request& request)
{
    std::optional<Array> labels;
    if (const std::optional<fs::path> path = labelsFile(file, request))
        labels = isNpy(headOf(*path, 8)) ? openNpy(Bytes::open(*path)) : openIdx(*path, request.progress);
    return readArrays(std::move(format), samples, labels, request);
}

/// The array of samples or of labels for one split, or for the whole file.
std::optional<std::string> findArray(const Npz& npz, std::optional<Split> split,
                                     std::initializer_list<std::string_view> words)
{
    for (const std::string_view word : words) {
        for (const std::string& name : npz.names()) {
            std::string rest = lowerAscii(name);
            if (!rest.starts_with(word) && !rest.ends_with(word))
                continue;
            rest.erase(rest.starts_with(word) ? 0 : rest.size() - word.size(), word.size());
            std::erase(rest, '_');
            if (split ? splitNamed(rest) == split : rest.empty())
                return name;
        }
    }
    return std::nullopt;
}

std::optional<Part> readNpzSplit(const Npz& npz, const fs::path& file, std::optional<Split> split,
                                 const Request& request)
{
    const auto choose = [&](const char* key, std::initializer_list<std::string_view> words) {
        return request.options.has(key) ? request.options.text(key) : findArray(npz, split, words);
    };
    const auto x = choose("x", {"x", "images", "data", "features", "arr_0"});
    const auto y = choose("y", {"y", "labels", "label", "targets", "target", "arr_1", "masks", "mask"});
    if (!x)
        return std::nullopt;
    if (!y && request.needsLabels) {
        throw InputError(R"({}: it has no labels for "{}", only the arrays {}. Give "y".)", file.string(), *x,
                         fmt::join(npz.names(), ", "));
    }
    Part part = readArrays("npz", npz.open(*x, request.progress),
                           request.needsLabels ? std::optional(npz.open(*y, request.progress)) : std::nullopt, request);
    part.split = split;
    return part;
}

} // namespace

Part readArrays(std::string format, const Array& samples, const std::optional<Array>& labels, const Request& request)
{
    const std::string& name = samples.bytes.name();
    if (samples.holds == Array::Holds::Texts)
        throw InputError("{}: it holds texts, where samples must be numbers.", name);
    if (labels && labels->count != samples.count) {
        throw InputError("{} holds {}, but {} holds {}.", name, counted(samples.count, "sample"), labels->bytes.name(),
                         counted(labels->count, "label"));
    }
    const bool areMasks = labels && request.wantsMasks() && labels->shape.size() > 1;
    Part part = Part::whole(std::move(format), name,
                            std::make_shared<ArrayStore>(samples, request.options.flag("channels_first")),
                            labels && !areMasks ? labelsIn(*labels, request) : Labels{});
    if (areMasks)
        part.masks = std::make_shared<ArrayStore>(*labels, false);
    return part;
}

Part readIdx(const fs::path& file, const Request& request)
{
    const Array samples = openIdx(file, request.progress);
    if (samples.shape.empty())
        throw InputError("{}: this IDX file holds labels. Name the file of images instead.", file.string());
    return readWithLabelsFile("idx", samples, file, request);
}

Part readNpy(const fs::path& file, const Request& request)
{
    return readWithLabelsFile("npy", openNpy(Bytes::open(file, request.progress)), file, request);
}

std::vector<Part> readNpz(const fs::path& file, const Request& request)
{
    const Npz npz(file);
    if (std::optional<Part> whole = readNpzSplit(npz, file, std::nullopt, request))
        return {std::move(*whole)};

    std::vector<Part> parts;
    for (const Split split : request.splits) {
        if (std::optional<Part> part = readNpzSplit(npz, file, split, request))
            parts.push_back(std::move(*part));
    }
    if (parts.empty()) {
        throw InputError(R"({0}: it has no array "x" or "x_{1}", only {2}. Name the arrays with "x" and "y".)",
                         file.string(), splitName(request.splits.front()), fmt::join(npz.names(), ", "));
    }
    return parts;
}

} // namespace strata::data
