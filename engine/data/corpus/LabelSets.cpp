#include "data/corpus/LabelSets.h"

#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace strata::data {
namespace {

using NameSet = std::set<std::string>;

/// The plainest sign of several labels comes first.
constexpr std::string_view labelSeparators = ";|, ";

/// It takes a Python list too: ['rust', 'scab'].
std::vector<std::string> labelsInText(std::string_view text, char separator)
{
    text = trimmed(text);
    const bool isList = text.starts_with('[') && text.ends_with(']');
    text = isList ? text.substr(1, text.size() - 2) : text;
    std::vector<std::string> labels;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        std::string_view label = trimmed(text.substr(start, end - start));
        if (isList && label.size() > 2 && (label.front() == '\'' || label.front() == '"'))
            label = label.substr(1, label.size() - 2);
        if (!label.empty())
            labels.push_back(composed(printable(label)));
        start = end + 1;
    }
    return labels;
}

std::optional<LabelSets> setsAmongClasses(const NameSet& texts, const std::vector<std::string>& classes)
{
    const NameSet known(classes.begin(), classes.end());
    const auto isKnown = [&](const std::string& name) { return known.contains(name); };
    for (const char separator : labelSeparators) {
        const auto namesSeveral = [&](const std::string& text) {
            const std::vector<std::string> labels = labelsInText(text, separator);
            return !isKnown(text) && labels.size() > 1 && std::ranges::all_of(labels, isKnown);
        };
        if (std::ranges::any_of(texts, namesSeveral))
            return LabelSets{separator, classes};
    }
    return std::nullopt;
}

std::optional<LabelSets> setsPartedBy(char separator, const NameSet& texts, std::int64_t outputs)
{
    NameSet all;
    NameSet alone;
    std::vector<std::vector<std::string>> several;
    for (const std::string& text : texts) {
        std::vector<std::string> labels = labelsInText(text, separator);
        all.insert(labels.begin(), labels.end());
        if (labels.size() > 1)
            several.push_back(std::move(labels));
        else
            alone.insert(labels.begin(), labels.end());
    }
    // The name of one class may hold spaces and commas. Its words then seldom stand alone, or make fewer classes.
    const auto standsAlone = [&](const std::string& label) { return alone.contains(label); };
    const bool joinsOthers =
        std::ranges::any_of(several, [&](const auto& labels) { return std::ranges::all_of(labels, standsAlone); });
    const bool suitsModel =
        outputs == 0 ? all.size() * 2 <= texts.size()
                     : std::ssize(texts) != outputs && (all.size() < texts.size() || std::ssize(all) == outputs);
    if (several.empty() || !(separator == ';' || separator == '|' || joinsOthers || suitsModel))
        return std::nullopt;
    LabelSets sets{separator, {all.begin(), all.end()}};
    std::ranges::sort(sets.classes, labelPrecedes);
    return sets;
}

} // namespace

std::optional<LabelSets> findLabelSets(const std::vector<std::string>& texts, const std::vector<std::string>& classes,
                                       std::int64_t outputs)
{
    NameSet distinct;
    for (const std::string& text : texts) {
        if (!trimmed(text).empty() && text != "nan")
            distinct.insert(composed(trimmed(text)));
    }
    if (!classes.empty())
        return setsAmongClasses(distinct, classes);
    for (const char separator : labelSeparators) {
        if (std::optional<LabelSets> sets = setsPartedBy(separator, distinct, outputs))
            return sets;
    }
    return std::nullopt;
}

Labels withTargets(Labels labels, const LabelSets& sets, std::int64_t outputs)
{
    std::map<std::string, std::int64_t> numbers;
    for (std::int64_t number = 0; const std::string& name : sets.classes)
        numbers.emplace(composed(trimmed(name)), number++);
    const auto numberOf = [&](const std::string& name) { return numbers.contains(name) ? numbers.at(name) : outputs; };

    std::vector<std::vector<std::int64_t>> onesOfText;
    for (const std::string& text : labels.book.texts()) {
        const std::string whole = composed(trimmed(text));
        std::vector<std::int64_t>& ones = onesOfText.emplace_back();
        for (const std::string& name :
             numbers.contains(whole) ? std::vector{whole} : labelsInText(text, sets.separator))
            ones.push_back(numberOf(name));
    }
    labels.targetCount = outputs;
    labels.targets.assign(labels.codes.size() * outputs, 0);
    for (std::int64_t first = 0; const std::uint32_t code : labels.codes) {
        for (const std::int64_t number : onesOfText[code])
            labels.targets[first + std::min(number, outputs - 1)] += number < outputs ? 1 : NAN;
        first += outputs;
    }
    std::ranges::replace_if(labels.targets, [](float target) { return target > 1; }, 1.0F);
    return labels;
}

} // namespace strata::data
