#include "data/Survey.h"

#include "core/Error.h"
#include "data/corpus/Encoding.h"
#include "data/corpus/LabelSets.h"
#include "data/corpus/Labelling.h"
#include "data/corpus/MaskCensus.h"
#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"
#include "data/sources/FileStore.h"
#include "data/sources/FolderRoles.h"
#include "data/sources/Readers.h"
#include "data/sources/Sources.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace strata {
namespace {

using namespace data;

/// Of some samples that are spread over the part, each with a channel axis. It notes what their values show.
std::vector<Shape> someShapes(const Part& part, Survey& survey, const Progress& progress)
{
    constexpr std::int64_t most = 24;
    const std::int64_t count = std::ssize(part.positions);
    std::vector<Shape> shapes;
    std::string fault;
    for (std::int64_t at = 0; at < count; at += ceilDivide(count, most)) {
        report(progress, "Reading samples", at, count);
        try {
            const Sample sample = part.store->read(part.positions[at], 0);
            survey.areScans = survey.areScans || sample.kind == Sample::Kind::Scan;
            if (!sample.values.empty())
                survey.lowest = std::min(survey.lowest, std::ranges::min(sample.values));
            Shape shape = sample.shape;
            if (sample.kind == Sample::Kind::Scan && shape.front() == 1)
                shape.erase(shape.begin());
            const bool isImage = shape.size() == 2 && (sample.white > 1 || shape[0] == shape[1]);
            if (shape.empty() || (!sample.endsInChannels && (isImage || (shape.size() == 3 && shape.back() > 4))))
                shape.push_back(1);
            if (shapes.empty() || shape.size() == shapes.front().size())
                shapes.push_back(shape);
        } catch (const InputError& error) {
            fault = error.what();
        }
    }
    if (shapes.empty())
        throw InputError("No sample can be read. {}", printable(fault));
    return shapes;
}

/// The size on one axis that a share of the shapes stay within.
int quantile(std::vector<Shape> shapes, std::size_t axis, double share)
{
    std::ranges::sort(shapes, {}, [&](const Shape& shape) { return shape[axis]; });
    return shapes[static_cast<std::size_t>(share * static_cast<double>(shapes.size() - 1))][axis];
}

std::vector<std::string> distinctLabels(const std::vector<Part>& parts)
{
    Codebook book;
    for (const Part& part : parts) {
        for (const std::string& text : writtenLabels(part))
            book.codeOf(text);
    }
    return book.texts();
}

/// Whether a table's label is a number, where the options or its heading tell.
std::optional<bool> isQuantityByName(const Survey& survey)
{
    constexpr std::size_t manyValues = 20;
    const Settings& options = survey.options;
    if (options.has("target_columns"))
        return true;
    if (survey.format != "table" || !options.has("label_column"))
        return std::nullopt;
    if (std::ranges::count(options.texts("category_columns"), options.text("label_column")) > 0)
        return false;
    // Counts and ages come again and again, and are no classes for that.
    const std::string heading = lowerAscii(options.text("label_column"));
    const bool namesClass = heading.find("label") != std::string::npos || heading.find("class") != std::string::npos ||
                            heading.ends_with("id") || isWholeNumber(heading);
    const auto isNumber = [](const std::string& name) { return parseCell(name).has_value(); };
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(survey.classes, isNumber));
    if (!namesClass && numbers > manyValues && numbers * 10 >= survey.classes.size() * 9)
        return true;
    return std::nullopt;
}

LabelKind kindOf(const Survey& survey, const Part& part)
{
    const auto count = std::ssize(survey.classes);
    const bool areMostlyUnique = count > 20 && count * 4 > survey.samples;
    const bool mayBeLines = survey.shape.size() == 3 && survey.shape[1] >= 2 * survey.shape[0];
    const bool isCalledText = part.table && part.format != "table" &&
                              (part.table->find("text") || part.table->find("transcription")) &&
                              !part.table->find("label");
    if (part.labels->targetCount > 0)
        return LabelKind::Numbers;
    if (part.format == "folder")
        return LabelKind::Classes;
    if (const std::optional<bool> isNumber = isQuantityByName(survey))
        return *isNumber ? LabelKind::Numbers : LabelKind::Classes;
    if (isCalledText || (mayBeLines && areMostlyUnique) || (part.format == "synthetic" && mayBeLines))
        return LabelKind::Texts;
    const auto isQuantity = [](const std::string& name) { return !parseTruth(name) && parseCell(name); };
    if (std::ranges::all_of(survey.classes, isQuantity) &&
        (areMostlyUnique || !std::ranges::all_of(survey.classes, isWholeNumber)))
        return LabelKind::Numbers;
    return LabelKind::Classes;
}

void suggestForLines(Survey& survey, const std::vector<Shape>& shapes, const std::vector<std::string>& texts)
{
    std::set<char32_t> alphabet;
    for (const std::string& text : texts)
        std::ranges::copy(codePoints(composed(text)), std::inserter(alphabet, alphabet.end()));
    constexpr int height = 32;
    constexpr int pixelsPerStep = 4;
    std::vector<Shape> widths;
    widths.reserve(shapes.size());
    for (const Shape& shape : shapes)
        widths.push_back({shape.size() == 3 ? shape[1] * height / shape[0] : shape[0]});
    const int width = ceilDivide(std::max(quantile(widths, 0, 0.95), 1), height) * height;
    survey.task = {.input = survey.shape.size() == 3 ? Shape{height, width, 1} : survey.shape,
                   .output = {width / pixelsPerStep, static_cast<int>(alphabet.size()) + 1},
                   .type = &taskWithLoss("ctc")};
    survey.fit = "pad";
}

void suggestForNumbers(Survey& survey, const Part& part)
{
    const std::vector<float>& targets = part.labels->targets;
    const std::int64_t count = std::max<std::int64_t>(part.labels->targetCount, 1);
    const bool areFlags = part.format != "series" && !targets.empty() &&
                          std::ranges::all_of(targets, [](float target) { return target == 0 || target == 1; });
    survey.task.output = {static_cast<int>(count)};
    survey.task.type = &taskWithLoss(areFlags ? "binary_cross_entropy" : "mse");

    const auto isOneHot = [&](std::uint32_t position) {
        return std::ranges::count(std::span(targets).subspan(position * count, count), 1) == 1;
    };
    if (areFlags && !part.table && std::ranges::all_of(part.positions, isOneHot)) {
        survey.labels = LabelKind::Classes;
        survey.task.type = &taskWithLoss("cross_entropy");
        for (std::int64_t number = 0; number < count; ++number)
            survey.classes.push_back(std::to_string(number));
    }
}

void suggestForLabelSets(Survey& survey, const std::vector<std::string>& texts)
{
    if (const std::optional<LabelSets> sets = findLabelSets(texts, {}, 0)) {
        survey.classes = sets->classes;
        survey.task.output = {static_cast<int>(sets->classes.size())};
        survey.task.type = &taskWithLoss("binary_cross_entropy");
    }
}

int widthOfTables(const std::vector<Part>& parts, const Source& source, const Progress& progress)
{
    const Split training = source.options.has("split") ? *splitNamed(source.options.text("split")) : Split::Train;
    const std::vector<Feature> widest = widestFeatures(parts, training, progress);
    return static_cast<int>(encodedWidth(widest.empty() ? parts.front().features : widest));
}

/// Files of many sizes get a square or a cube that trains in fair time on a processor.
Shape suggestInput(const Survey& survey)
{
    Shape input = survey.shape;
    if (input.size() < 3)
        return input;
    const std::span<int> sizes = std::span(input).first(input.size() - 1);
    const int largest = sizes.size() == 2 ? 224 : 64;
    if (survey.sizesVary || std::ranges::max(sizes) > 2 * largest)
        std::ranges::fill(sizes, std::clamp(std::ranges::min(sizes) / 8 * 8, 16, largest));
    return input;
}

/// What the data set says, or else 255 beside a few class numbers, as Pascal VOC and Cityscapes have it.
std::optional<MaskValue> likelyIgnored(const MaskCensus& census, const MaskNames& names)
{
    if (census.values.size() < 3)
        return std::nullopt;
    const bool hasColours = isColour(census.values.rbegin()->first);
    if (!names.ignored.empty()) {
        const MaskValue named = hasColours ? names.ignored.back() : names.ignored.front();
        return census.values.contains(named) ? std::optional(named) : std::nullopt;
    }
    const auto last = census.values.rbegin();
    const bool areNumbers = std::next(last)->first < std::min<std::int64_t>(2 * std::ssize(census.values), 200);
    return last->first == 255 && areNumbers && !names.byNumber.contains(255) ? std::optional(255) : std::nullopt;
}

Survey withMasks(Survey survey, const Part& part, const Data& data, const Progress& progress)
{
    constexpr std::int64_t most = 64;
    std::vector<MaskPlace> masks;
    for (std::int64_t at = 0; at < std::ssize(part.positions); at += ceilDivide(std::ssize(part.positions), most))
        masks.push_back({part.masks.get(), part.positions[at]});
    constexpr int manyClasses = 32;
    const MaskCensus census = takeCensus(masks, data, manyClasses, progress);
    survey.ignored = data.ignoredValue() ? std::nullopt : likelyIgnored(census, part.maskNames);
    for (const auto& [value, seen] : census.values) {
        if (value != survey.ignored)
            survey.classes.push_back(formatMaskValue(value));
    }
    survey.labels = LabelKind::Masks;
    survey.task = {suggestInput(survey), suggestInput(survey), &taskWithLoss("dice_cross_entropy")};
    survey.task.output.back() = std::max(static_cast<int>(survey.classes.size()), 2);
    survey.fit = survey.task.input == survey.shape && !survey.sizesVary ? "stretch" : "patches";
    return survey;
}

Survey surveyFor(const Request& request)
{
    const Data& data = request.data;
    const Source& source = data.train;
    const Progress& progress = request.progress;
    std::vector<Part> parts =
        source.isSynthetic() ? std::vector{generate(Split::Train, request)} : openPaths(source.paths, request);
    std::erase_if(parts, [](const Part& part) { return part.positions.empty(); });
    if (parts.empty())
        throw InputError("The source holds no samples. {}", fmt::join(request.remarks.leftOut(), "\n"));

    const Part& first = parts.front();
    Survey survey{.format = first.format,
                  .columns = first.table ? first.table->columns() : std::vector<std::string>{},
                  .options = source.options,
                  .fit = "stretch"};
    for (const auto& [key, value] : first.resolvedOptions)
        survey.options.set(key, value);
    for (const Split split : allSplits) {
        if (std::ranges::find(parts, split, &Part::split) != parts.end())
            survey.splits.push_back(split);
    }
    for (const Part& part : parts)
        survey.samples += std::ssize(part.positions);

    const std::vector<Shape> shapes = someShapes(first, survey, progress);
    for (std::size_t axis = 0; axis < shapes.front().size(); ++axis) {
        const bool isChannels = axis + 1 == shapes.front().size();
        survey.shape.push_back(quantile(shapes, axis, isChannels ? 1 : 0.5));
        survey.sizesVary = survey.sizesVary || (!isChannels && quantile(shapes, axis, 0) != quantile(shapes, axis, 1));
    }
    if (first.format == "table" && data.features.empty())
        survey.shape = {widthOfTables(parts, source, progress)};
    if (first.masks)
        return withMasks(std::move(survey), first, data, progress);

    const std::vector<std::string> texts = distinctLabels(parts);
    survey.classes = classNames(texts);
    std::erase(survey.classes, "");
    std::ranges::sort(survey.classes, labelPrecedes);
    survey.classes.erase(std::unique(survey.classes.begin(), survey.classes.end()), survey.classes.end());
    if (std::ranges::all_of(survey.classes, [](const std::string& name) { return parseTruth(name).has_value(); })) {
        std::ranges::stable_sort(survey.classes, {}, parseTruth);
        survey.classes.erase(std::ranges::unique(survey.classes, {}, parseTruth).begin(), survey.classes.end());
    }
    survey.labels = kindOf(survey, first);
    survey.task = {.input = suggestInput(survey), .output = {static_cast<int>(survey.classes.size())}};
    if (survey.labels == LabelKind::Classes && first.table)
        suggestForLabelSets(survey, texts);
    if (survey.labels == LabelKind::Numbers)
        suggestForNumbers(survey, first);
    if (survey.labels == LabelKind::Texts)
        suggestForLines(survey, shapes, texts);
    if (survey.labels != LabelKind::Classes)
        survey.classes.clear();
    if (first.format == "table" || first.format == "series")
        survey.table = columnsOf(first, data, survey.labels == LabelKind::Numbers);
    return survey;
}

bool showsMaskFolder(const Source& source, const std::filesystem::path& folder)
{
    std::error_code absent;
    const std::filesystem::path path = folder / (source.paths.empty() ? "" : source.paths.front());
    return std::filesystem::is_directory(path, absent) && std::ranges::any_of(listFolder(path).folders, isMaskFolder);
}

} // namespace

Survey surveySource(const Source& source, const std::filesystem::path& folder, const Progress& progress)
{
    return surveyTrainingData({.train = source}, folder, progress);
}

Survey surveyTrainingData(const Data& data, const std::filesystem::path& folder, const Progress& progress,
                          bool expectsMasks)
{
    Remarks remarks;
    return surveyFor({.data = data,
                      .options = data.train.options,
                      .folder = folder,
                      .expectsMasks = expectsMasks,
                      .remarks = remarks,
                      .progress = progress});
}

Survey surveyAnyData(const Data& data, const std::filesystem::path& folder, const Progress& progress)
{
    std::exception_ptr faultOfMasks;
    try {
        if (Survey survey = surveyTrainingData(data, folder, progress, true); survey.labels == LabelKind::Masks)
            return survey;
    } catch (const InputError&) {
        faultOfMasks = std::current_exception();
    }
    try {
        Remarks remarks;
        return surveyFor({.data = data,
                          .options = data.train.options,
                          .folder = folder,
                          .guessesTask = true,
                          .remarks = remarks,
                          .progress = progress});
    } catch (const InputError&) {
        if (faultOfMasks && showsMaskFolder(data.train, folder))
            std::rethrow_exception(faultOfMasks);
        throw;
    }
}

Task roomyTaskOf(const Survey& survey)
{
    Task task = survey.task;
    if (survey.labels != LabelKind::Numbers && survey.labels != LabelKind::Masks && !task.type->traits.predictsFlags)
        task.output.back() = 2 * task.output.back() + 1000;
    return task;
}

} // namespace strata
