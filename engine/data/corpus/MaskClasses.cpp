#include "data/corpus/MaskClasses.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/corpus/MaskCensus.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <numeric>

namespace strata::data {
namespace {

std::vector<MaskPlace> masksInUse(const Corpus& corpus)
{
    std::vector<MaskPlace> masks;
    for (const Subset& subset : corpus.splits) {
        for (const std::uint32_t row : subset.rows)
            masks.push_back({&corpus.masksOf(row), corpus.rows[row].position});
    }
    return masks;
}

/// Names the values that are likeliest to be wrong as an error, and keeps the others, so that a check can go on to the
/// files' other faults. Those are the rarest, unless every output has its own number.
void dropSurplus(std::vector<MaskValue>& values, const MaskCensus& census, int outputs, Remarks& remarks)
{
    std::ranges::stable_sort(values, std::greater(), [&](MaskValue value) {
        return std::pair(census.values.at(value).masks, census.values.at(value).pixels);
    });
    const auto isOutput = [&](MaskValue value) { return value >= 0 && value < outputs; };
    if (std::ranges::count_if(values, isOutput) == outputs)
        std::ranges::stable_partition(values, isOutput);
    const std::string heading = fmt::format(
        "The masks hold {} values, so the data has more classes than the model's {}. Give it one for each, mend stray "
        "values, or name one as data.ignore. Too many are",
        formatCount(std::ssize(values)), counted(outputs, "output"));
    for (; std::ssize(values) > outputs; values.pop_back()) {
        const MaskCensus::Sighting& seen = census.values.at(values.back());
        remarks.list(Severity::Error, heading,
                     fmt::format("{}, in {} of {}{}", formatMaskValue(values.back()), counted(seen.pixels, "pixel"),
                                 seen.masks > 1 ? counted(seen.masks, "mask") + " such as " : "", seen.name));
    }
}

/// In the order of their classes, where they are not the classes themselves.
std::vector<MaskValue> valuesFound(const MaskCensus& census, const Data& data, int outputs, Remarks& remarks)
{
    std::vector<MaskValue> values;
    values.reserve(census.values.size());
    for (const auto& [value, seen] : census.values)
        values.push_back(value);
    const auto isBlackOrWhite = [](MaskValue value) { return value == 0 || value == 255; };
    if (outputs == 2 && census.brightestBlurred >= 128 && std::ranges::all_of(values, isBlackOrWhite) &&
        data.ignoredValue() != 255)
        return {0, 255};
    if (values.empty() && !census.blurred.empty()) {
        throw InputError("{}: it is blurred, as by JPEG or a smooth resizing, and so are the other masks. Save them as "
                         "PNG, or list the classes' values as data.mask_values.",
                         census.blurred);
    }
    if (std::ssize(values) > outputs)
        dropSurplus(values, census, outputs, remarks);
    std::ranges::sort(values, {}, [](MaskValue value) {
        return std::array{levelOf(value, 0), levelOf(value, 1), levelOf(value, 2)};
    });
    return values;
}

/// Empty unless data.classes lists the values themselves, as in [255, 0].
std::vector<MaskValue> valuesAsListed(const std::vector<std::string>& classes, const std::vector<MaskValue>& found)
{
    std::vector<MaskValue> listed;
    for (const std::string& name : classes) {
        const std::optional<MaskValue> value = parseMaskValue(name);
        if (!value || std::ranges::count(listed, *value) > 0)
            return {};
        listed.push_back(*value);
    }
    const auto isListed = [&](MaskValue value) { return std::ranges::count(listed, value) > 0; };
    return std::ranges::all_of(found, isListed) ? listed : std::vector<MaskValue>();
}

const MaskNames& namesOfValues(const Corpus& corpus)
{
    return corpus.parts.front().maskNames;
}

/// Returns how many of the values stand for a class of the data, and not for a spare output.
std::size_t learnValues(Corpus& corpus, Remarks& remarks, const Progress& progress)
{
    Data& data = corpus.resolved;
    const int outputs = corpus.task.output.back();
    const MaskCensus census = takeCensus(masksInUse(corpus), data, outputs, progress);
    const std::vector<MaskValue> found = valuesFound(census, data, outputs, remarks);
    if (!census.blurred.empty()) {
        remarks.add(Severity::Warning, fmt::format("Not every mask has sharp classes, as in {}. Save masks as PNG, and "
                                                   "resize them by the nearest pixel.",
                                                   census.blurred));
    }
    if (found.size() == 1) {
        remarks.add(Severity::Warning, fmt::format("The masks hold only the value {}, so there is nothing to outline.",
                                                   formatMaskValue(found.front())));
    }

    const auto isOutput = [&](MaskValue value) { return value >= 0 && value < outputs; };
    data.maskValues = valuesAsListed(data.classes, found);
    std::size_t classes = std::max(data.maskValues.size(), found.size());
    if (data.maskValues.empty() && std::ranges::all_of(found, isOutput)) {
        data.maskValues.resize(outputs);
        std::iota(data.maskValues.begin(), data.maskValues.end(), 0);
        classes = census.isComplete && !found.empty() ? found.back() + 1 : outputs;
        while (isOutput(static_cast<MaskValue>(classes)) && namesOfValues(corpus).byNumber.contains(classes))
            ++classes;
    } else if (data.maskValues.empty()) {
        data.maskValues = found;
    }

    if (census.readsColours)
        data.settings.set("palette", std::string("colours"));
    for (std::size_t at = 0; !census.palette.empty() && at < data.maskValues.size(); ++at)
        data.maskColours.push_back(census.palette.contains(data.maskValues[at]) ? census.palette.at(data.maskValues[at])
                                                                                : 0);
    return classes;
}

std::vector<std::string> namesFor(std::span<const MaskValue> values, const MaskNames& known)
{
    const auto isNumbered = [&](MaskValue value) { return known.byNumber.contains(value); };
    const bool goesByColour = !known.byColour.empty() && !std::ranges::all_of(values, isNumbered) &&
                              (known.byNumber.empty() || std::ranges::any_of(values, isColour));
    const std::map<MaskValue, std::string>& table = goesByColour ? known.byColour : known.byNumber;
    std::vector<std::string> names;
    for (const MaskValue value : values) {
        const std::string name = table.contains(value) ? printable(table.at(value)) : "";
        const bool isEnough = !name.empty() && std::ranges::count(names, name) == 0;
        names.push_back(isEnough ? name : name + (name.empty() ? "" : " ") + formatMaskValue(value));
    }
    return names;
}

} // namespace

void resolveMaskClasses(Corpus& corpus, Remarks& remarks, const Progress& progress)
{
    Data& data = corpus.resolved;
    const bool isLearned = data.maskValues.empty();
    const std::size_t needed = isLearned ? learnValues(corpus, remarks, progress) : data.maskValues.size();
    // A stored run has no names for its spare outputs, and gets none now.
    if (data.classes.empty() || (isLearned && data.classes.size() < needed)) {
        const std::vector<std::string> names =
            namesFor(std::span(data.maskValues).first(needed), namesOfValues(corpus));
        data.classes.insert(data.classes.end(), names.begin() + std::ssize(data.classes), names.end());
    }

    const std::int64_t outputs = corpus.task.output.back();
    const std::int64_t classes = std::ssize(data.classes);
    const auto facts = [&](std::int64_t count) {
        return fmt::format("The data has {}, but the model has {}.", counted(count, "class", "classes"),
                           counted(outputs, "output"));
    };
    if (const std::int64_t most = std::max(classes, std::ssize(data.maskValues)); most > outputs)
        throw InputError("{} Give its last layer one for each class, as Suggest does.", facts(most));
    if (classes > std::ssize(data.maskValues)) {
        throw InputError("data.classes: it has {}, but the masks hold only {}. Give each class's value as "
                         "data.mask_values.",
                         counted(classes, "name"), counted(std::ssize(data.maskValues), "value"));
    }
    if (classes < outputs && !data.train.isSynthetic())
        remarks.add(Severity::Warning, facts(classes) + " The spare outputs never have a pixel.");
}

} // namespace strata::data
