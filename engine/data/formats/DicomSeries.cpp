#include "data/formats/DicomSeries.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Array.h"
#include "data/formats/Nifti.h"
#include "data/formats/SampleFile.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace strata::data {
namespace {

using Point = std::array<double, 3>;

/// Scanners round positions to about a hundredth of a millimetre.
constexpr double samePlace = 0.011;

double dot(const Point& one, const Point& other)
{
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
}

Point between(const Point& from, const Point& to)
{
    return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

/// Where D, H and W point.
std::array<Point, 3> axesOf(const DicomFrame& frame)
{
    const auto [x, y, z, u, v, w] = frame.directions;
    return {Point{y * w - z * v, z * u - x * w, x * v - y * u}, Point{u, v, w}, Point{x, y, z}};
}

bool hasPlace(const DicomFrame& frame)
{
    const Point normal = axesOf(frame)[0];
    return std::abs(dot(normal, normal) - 1) < 0.1 && std::isfinite(dot(frame.position, frame.position));
}

bool areParallel(const DicomFrame& one, const DicomFrame& other)
{
    return std::ranges::equal(one.directions, other.directions, [](double first, double second) {
        return std::abs(first - second) < 0.002 || (std::isnan(first) && std::isnan(second));
    });
}

/// Slices without a position stack by their numbers, but only if they say that they have a thickness.
bool stacksWith(const DicomFile& one, const DicomFile& other)
{
    const auto kindOf = [](const DicomFile& file) {
        return std::tuple(file.header.rows, file.header.columns, file.header.channels, file.header.patient.id,
                          hasPlace(file.frames.front()));
    };
    const DicomFrame& frame = one.frames.front();
    return one.frames.size() == 1 && other.frames.size() == 1 && kindOf(one) == kindOf(other) &&
           areParallel(frame, other.frames.front()) && (hasPlace(frame) || frame.spacing[0] > 0);
}

double medianGap(const std::vector<double>& depths)
{
    std::vector<double> gaps;
    for (std::size_t at = 1; at < depths.size(); ++at)
        gaps.push_back(depths[at] - depths[at - 1]);
    std::ranges::sort(gaps);
    return gaps[(gaps.size() - 1) / 2];
}

} // namespace

DicomSeries::DicomSeries(DicomFiles files) : m_files(std::move(files))
{
    std::vector<Frame> frames;
    for (const std::shared_ptr<const DicomFile>& file : m_files) {
        for (int index = 0; index < file->header.frames; ++index)
            frames.push_back({file.get(), index});
    }
    std::ranges::stable_sort(frames, {}, [](const Frame& frame) { return frame.file->header.rank; });
    const bool placed = isPlaced();
    const Point normal = axesOf(frames.front().place())[0];
    std::map<double, std::vector<Frame>> byDepth;
    for (const Frame& frame : frames) {
        const double depth = placed ? dot(frame.place().position, normal) : static_cast<double>(byDepth.size());
        const auto near = byDepth.lower_bound(depth - samePlace);
        std::vector<Frame>& slice =
            near != byDepth.end() && near->first < depth + samePlace ? near->second : byDepth[depth];
        const auto isCopy = [&](const Frame& other) {
            return other.file != frame.file && other.file->header.instance == frame.file->header.instance &&
                   other.file->header.rank == frame.file->header.rank;
        };
        if (std::ranges::none_of(slice, isCopy))
            slice.push_back(frame);
    }
    if (byDepth.size() == 1 && m_files.size() == 1) { // A film of one slice is a volume over time.
        for (const Frame& frame : frames)
            m_slices.push_back({frame});
        return;
    }
    for (auto& [depth, slice] : byDepth)
        m_slices.push_back(std::move(slice));
}

std::vector<DicomSeries> DicomSeries::among(const DicomFiles& files)
{
    std::vector<DicomFiles> stacks;
    std::multimap<std::uint64_t, std::size_t> bySeries;
    for (const std::shared_ptr<const DicomFile>& file : files) {
        if (file->frames.empty())
            continue;
        const auto [first, last] = bySeries.equal_range(file->header.series);
        const auto found =
            std::find_if(first, last, [&](const auto& entry) { return stacksWith(*stacks[entry.second][0], *file); });
        if (found == last && stacksWith(*file, *file))
            bySeries.emplace(file->header.series, stacks.size());
        (found == last ? stacks.emplace_back() : stacks[found->second]).push_back(file);
    }
    std::vector<DicomSeries> all;
    for (const DicomFiles& stack : stacks) {
        if (DicomSeries series(stack); series.slices() > 1) {
            all.push_back(std::move(series));
            continue;
        }
        for (const std::shared_ptr<const DicomFile>& file : stack)
            all.push_back(DicomSeries({file}));
    }
    return all;
}

bool DicomSeries::isPlaced() const
{
    const std::vector<DicomFrame>& frames = m_files.front()->frames;
    return std::ranges::all_of(
        frames, [&](const DicomFrame& frame) { return hasPlace(frame) && areParallel(frame, frames[0]); });
}

std::vector<double> DicomSeries::depths() const
{
    const DicomFrame& first = m_slices.front().front().place();
    std::vector<double> depths;
    depths.reserve(m_slices.size());
    for (const std::vector<Frame>& slice : m_slices)
        depths.push_back(dot(between(first.position, slice.front().place().position), axesOf(first)[0]));
    return depths;
}

std::vector<std::string> DicomSeries::missingSlices() const
{
    if (slices() < 3 || !isPlaced() || depths().back() < samePlace)
        return {};
    const std::vector<double> places = depths();
    const double usual = medianGap(places);
    std::vector<std::string> gaps;
    for (std::size_t at = 1; at < places.size(); ++at) {
        const double steps = (places[at] - places[at - 1]) / usual;
        if (steps < 1.5 || std::abs(steps - std::round(steps)) > 0.1)
            continue;
        gaps.push_back(fmt::format("{} between {} and {}, which are {:.4g} mm apart and not {:.4g} mm",
                                   counted(std::llround(steps) - 1, "slice"), m_slices[at - 1][0].file->path.string(),
                                   m_slices[at][0].file->path.filename().string(), steps * usual, usual));
    }
    return gaps;
}

Geometry DicomSeries::geometry() const
{
    const DicomFrame& first = m_slices.front().front().place();
    Geometry geometry;
    std::ranges::transform(first.spacing, geometry.spacing.begin(),
                           [](double step) { return std::isfinite(step) ? std::abs(step) : 0; });
    if (!isPlaced() || geometry.spacing[1] == 0 || geometry.spacing[2] == 0)
        return geometry;

    const std::array<Point, 3> axes = axesOf(first);
    const double length = depths().back();
    const double gaps = slices() - 1;
    const Point whole = between(first.position, m_slices.back().front().place().position);
    if (length > samePlace)
        geometry.spacing[0] = length / gaps;
    const DicomHeader& header = m_files.front()->header;
    const Point middle{(header.columns - 1) / 2.0, (header.rows - 1) / 2.0, gaps / 2};
    Affine& toWorld = geometry.toWorld.emplace();
    geometry.centre.emplace();
    for (std::size_t row = 0; row < 3; ++row) {
        const double toRas = row < 2 ? -1 : 1;
        const double step = length > samePlace ? whole[row] / gaps : axes[0][row] * std::max(geometry.spacing[0], 0.1);
        const Point steps{toRas * axes[2][row] * geometry.spacing[2], toRas * axes[1][row] * geometry.spacing[1],
                          toRas * step};
        toWorld[row] = {steps[0], steps[1], steps[2], toRas * first.position[row]};
        (*geometry.centre)[row] = dot(steps, middle) + toWorld[row][3];
    }
    geometry.orientation = orientationOf(toWorld);

    bool isRegular = true;
    for (int slice = 0; slice < slices() && length > samePlace; ++slice) {
        const Point offset = between(first.position, m_slices[slice].front().place().position);
        Point& own = geometry.sliceOffsets.emplace_back();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            own[axis] = dot(offset, axes[axis]);
            const double expected = axis == 0 ? slice * geometry.spacing[0] : 0;
            isRegular = isRegular && std::abs(own[axis] - expected) < samePlace + geometry.spacing[axis] / 10;
        }
    }
    if (isRegular)
        geometry.sliceOffsets.clear();
    return geometry;
}

Sample DicomSeries::read() const
{
    const DicomFile& first = *m_slices.front().front().file;
    const std::size_t depth = m_slices.front().size();
    std::map<std::pair<const DicomFile*, int>, std::pair<std::size_t, std::size_t>> places;
    for (std::size_t slice = 0; slice < m_slices.size(); ++slice) {
        if (m_slices[slice].size() != depth) {
            throw InputError("{}: its series has {} at its position, but {} at that of {}. Some are missing, or belong "
                             "to another scan.",
                             m_slices[slice].front().file->path.string(), counted(std::ssize(m_slices[slice]), "image"),
                             depth, first.path.filename().string());
        }
        for (std::size_t image = 0; const Frame& frame : m_slices[slice])
            places[{frame.file, frame.index}] = {slice, image++};
    }

    const std::size_t colours = first.header.channels;
    const std::vector<std::int64_t> sizes{slices(), first.header.rows, first.header.columns,
                                          static_cast<std::int64_t>(depth * colours)};
    Sample sample{.shape = checkedShape(sizes, first.path.string()),
                  .endsInChannels = true,
                  .kind = Sample::Kind::Scan,
                  .geometry = geometry()};
    for (const std::shared_ptr<const DicomFile>& file : m_files) {
        if (!places.contains({file.get(), 0}))
            continue;
        decodeDicom(*file, [&](int frame, std::span<const float> values) {
            sample.values.resize(elementCount(sample.shape)); // Not before a frame has borne out its header.
            const auto [slice, image] = places.at({file.get(), frame});
            float* into = &sample.values[slice * depth * values.size() + image * colours];
            if (depth == 1)
                return void(std::ranges::copy(values, into));
            for (std::size_t at = 0; at < values.size(); at += colours)
                std::copy_n(&values[at], colours, into + at * depth);
        });
    }
    return sample;
}

bool isDicom(std::string_view head)
{
    using namespace std::string_view_literals;
    constexpr std::size_t preamble = 128;
    if (head.size() < preamble + 4)
        return false;
    if (head.substr(preamble).starts_with("DICM"))
        return true;
    // The first attribute's tag, and then its type or its short length.
    constexpr std::array starts{"\2\0\0\0UL"sv,  "\2\0\1\0OB"sv,   "\10\0\0\0UL"sv, "\10\0\0\0\4\0\0\0"sv,
                                "\10\0\5\0CS"sv, "\10\0\10\0CS"sv, "\10\0\26\0UI"sv};
    constexpr std::array tags{"\10\0\5\0"sv, "\10\0\10\0"sv, "\10\0\26\0"sv};
    const auto isStart = [&](std::string_view start) { return head.starts_with(start); };
    const bool isShortText = head.substr(5, 3) == "\0\0\0"sv && head[4] > 0 && head[8] >= '0' && head[9] >= '.';
    return std::ranges::any_of(starts, isStart) || (std::ranges::any_of(tags, isStart) && isShortText);
}

DicomSeries dicomSeriesOf(std::span<const std::filesystem::path> files, const std::string& name)
{
    DicomFiles opened;
    for (const std::filesystem::path& file : files) {
        if (isDicom(headOf(file, formatHeadBytes)))
            opened.push_back(openDicom(file));
    }
    std::vector<DicomSeries> all = DicomSeries::among(opened);
    if (all.empty())
        throw InputError("{}: it holds no DICOM image.", name);
    if (std::ranges::any_of(all, &DicomSeries::isVolume))
        std::erase_if(all, [](const DicomSeries& series) { return !series.isVolume(); });
    if (all.size() > 1) {
        throw InputError("{}: it holds {} DICOM series or single images, such as those of {} and {}. Give each a "
                         "folder of its own.",
                         name, all.size(), all[0].files()[0]->path.string(), all[1].files()[0]->path.string());
    }
    return all.front();
}

} // namespace strata::data
