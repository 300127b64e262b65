#include "data/corpus/Labelling.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "data/corpus/LabelSets.h"
#include "data/corpus/MaskClasses.h"
#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Numbers.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <map>
#include <set>

namespace strata::data {
namespace {

using Fault = std::optional<std::string>;

/// "3" for "3.0" and "3,00".
std::string_view withoutZeroFraction(std::string_view text)
{
    const std::size_t mark = text.find_last_not_of('0');
    const bool hasOne = mark != std::string_view::npos && (text[mark] == '.' || text[mark] == ',');
    // "1,000" is rather a thousand.
    return hasOne && text.substr(mark) != ",000" ? text.substr(0, mark) : text;
}

bool namesNoClass(std::string_view text)
{
    return text.empty() || text == "nan" || text == "NaN" || text == "#N/A";
}

/// Under the binary loss, turns texts that name several classes into a target for each class.
void expandLabelSets(Corpus& corpus)
{
    const std::int64_t outputs = elementCount(corpus.task.output);
    if (!corpus.task.type->traits.predictsFlags || corpus.resolved.hasFormat1Conventions)
        return;
    std::vector<std::string> texts;
    for (const Part& part : corpus.parts) {
        if (part.labels->codes.empty())
            return;
        std::ranges::copy(writtenLabels(part), std::back_inserter(texts));
    }
    const std::optional<LabelSets> sets =
        outputs > 1 ? findLabelSets(texts, corpus.resolved.classes, outputs) : std::nullopt;
    if (!sets)
        return;
    corpus.resolved.classes = sets->classes;
    for (Part& part : corpus.parts)
        part.labels = std::make_shared<Labels>(withTargets(*part.labels, *sets, outputs));
}

/// Where all labels are truths, pandas' "True" and R's "TRUE" are one class, spelt as in `classes` or as it first
/// comes.
std::map<std::string, std::string> spellingsOfTruths(const Corpus& corpus)
{
    std::vector<std::string> names = corpus.resolved.classes;
    for (const Part& part : corpus.parts)
        std::ranges::copy(classNames(part.labels->book.texts()), std::back_inserter(names));
    std::erase(names, "");
    const auto isTruth = [](const std::string& name) { return parseTruth(name).has_value(); };
    if (corpus.task.type->takes(LabelKind::Texts) || corpus.resolved.hasFormat1Conventions ||
        !std::ranges::all_of(names, isTruth))
        return {};
    std::map<std::string, std::string> spellings;
    for (const std::string& name : names)
        spellings[name] = *std::ranges::find(names, parseTruth(name), parseTruth);
    return spellings;
}

void requireMasksToSuit(const Part& part, const Task& task)
{
    if (task.type->takes(LabelKind::Masks) && !part.masks) {
        throw InputError("{}: the model labels every pixel, but this has no masks. To classify whole samples, end "
                         "the model with flatten or global_avg_pool, and a dense layer.",
                         part.name);
    }
    if (part.masks && !task.type->takes(LabelKind::Masks)) {
        throw InputError("{}: it has masks, which need a model that labels every pixel, under cross_entropy or "
                         "dice_cross_entropy.",
                         part.name);
    }
}

LabelKind kindOfLabels(Corpus& corpus)
{
    const Task& task = corpus.task;
    const std::int64_t outputs = elementCount(task.output);
    const bool isElementWise = task.type->takes(LabelKind::Numbers);
    const bool hasTargets =
        std::ranges::any_of(corpus.parts, [](const Part& part) { return part.labels->targetCount > 0; });
    for (const Part& part : corpus.parts) {
        requireMasksToSuit(part, task);
        if (hasTargets && (!isElementWise || part.labels->targetCount != outputs)) {
            throw InputError("{}: each sample has {}, but {}.", part.name,
                             counted(std::max<std::int64_t>(part.labels->targetCount, 1), "target"),
                             isElementWise ? "the model has " + counted(outputs, "output")
                                           : "the loss needs one label. Choose mse or binary_cross_entropy");
        }
    }
    if (!isElementWise)
        return task.type->traits.labels;
    if (hasTargets)
        return LabelKind::Numbers;
    if (outputs > 1 || !corpus.resolved.classes.empty())
        return LabelKind::Classes;

    const auto allAre = [&](auto test) {
        return std::ranges::all_of(corpus.labels, [&](const Label& label) {
            const std::optional<double> number = parseDecimal(label.text);
            return label.text.empty() || (number && test(*number, label.text));
        });
    };
    if (task.type->traits.predictsQuantities)
        return allAre([](double, const std::string&) { return true; }) ? LabelKind::Numbers : LabelKind::Classes;
    if (allAre([](double, const std::string& text) { return text == "0" || text == "1"; })) {
        corpus.resolved.classes = {"0", "1"};
        return LabelKind::Classes;
    }
    const bool areChances = allAre([](double number, const std::string&) { return number >= 0 && number <= 1; });
    return areChances ? LabelKind::Numbers : LabelKind::Classes;
}

std::vector<const Label*> labelsInUse(const Corpus& corpus)
{
    std::vector<const Label*> used(corpus.labels.size());
    for (const Subset& subset : corpus.splits) {
        for (const std::uint32_t row : subset.rows)
            used[corpus.rows[row].label] = &corpus.labelOf(row);
    }
    std::erase(used, nullptr);
    return used;
}

void compareWithOutputs(const Corpus& corpus, Remarks& remarks)
{
    const std::vector<std::string>& classes = corpus.resolved.classes;
    const std::int64_t outputs = elementCount(corpus.task.output);
    const std::int64_t room = outputs == 1 && !corpus.task.type->takes(LabelKind::Classes) ? 2 : outputs;
    const std::string facts = fmt::format("The data has {}, but the model has {}",
                                          counted(std::ssize(classes), "class", "classes"), counted(outputs, "output"));
    if (std::ssize(classes) > room) {
        const auto isFraction = [](const std::string& name) { return looksNumeric(name) && !isWholeNumber(name); };
        const char* advice = "Give its last layer one for each class, as Suggest does.";
        if (std::ranges::any_of(classes, isFraction))
            advice = "To predict numbers, choose the mse loss and an output for each.";
        else if (corpus.task.type->traits.predictsQuantities && outputs == 1)
            advice = "To be targets for mse, the labels must be plain numbers.";
        remarks.add(Severity::Error, fmt::format("{}. {} The classes are {}.", facts, advice, someOf(classes)));
    } else if (std::ssize(classes) < outputs && !corpus.resolved.train.isSynthetic()) {
        remarks.add(Severity::Warning, facts + ". The spare outputs never have a sample.");
    }
}

/// Where the labels count from 0 and `classes` lists only words, those are their names.
void nameClassNumbers(Corpus& corpus, const std::map<std::string, int>& numbers)
{
    const std::vector<std::string>& classes = corpus.resolved.classes;
    const auto numberOf = [&](const Label& label) {
        const std::size_t number = parseNumber<std::size_t>(label.text).value_or(classes.size());
        return number < classes.size() ? std::optional(number) : std::nullopt;
    };
    const auto fits = [&](const Label& label) {
        return label.text.empty() || numberOf(label) || numbers.contains(label.text);
    };
    if (std::ranges::any_of(classes, isWholeNumber) || !std::ranges::all_of(corpus.labels, fits) ||
        std::ranges::count(corpus.labels, "0", &Label::text) == 0)
        return;
    for (Label& label : corpus.labels)
        label.name = numberOf(label) ? composed(trimmed(classes[*numberOf(label)])) : "";
}

void resolveClasses(Corpus& corpus, Remarks& remarks)
{
    std::vector<std::string>& classes = corpus.resolved.classes;
    if (classes.empty()) {
        for (const Label* label : labelsInUse(corpus))
            classes.push_back(label->text);
        std::ranges::sort(classes, labelPrecedes);
    }
    std::map<std::string, int> numbers;
    for (int number = 0; const std::string& name : classes)
        numbers.emplace(composed(trimmed(name)), number++);
    nameClassNumbers(corpus, numbers);
    for (Label& label : corpus.labels)
        label.classNumber = numbers.contains(label.shown()) ? numbers.at(label.shown()) : -1;

    leaveOutRows(corpus, remarks, "Samples whose label is not in data.classes", [&](std::uint32_t row) {
        return corpus.labelOf(row).classNumber < 0 ? Fault(inQuotes(corpus.labelOf(row).text)) : std::nullopt;
    });
    compareWithOutputs(corpus, remarks);
}

std::map<char32_t, int> resolveAlphabet(Corpus& corpus)
{
    // Not normalised as a whole: a combining mark in it is a character of its own.
    std::u32string alphabet = codePoints(corpus.resolved.alphabet);
    if (alphabet.empty()) {
        std::set<char32_t> found;
        for (const Label* label : labelsInUse(corpus))
            std::ranges::copy(codePoints(label->text), std::inserter(found, found.end()));
        alphabet.assign(found.begin(), found.end());
        corpus.resolved.alphabet = toUtf8(alphabet);
    }
    std::map<char32_t, int> numbers;
    for (const char32_t point : alphabet) {
        if (!numbers.emplace(point, numbers.size() + 1).second)
            throw InputError("data.alphabet: {} is in it twice.", inQuotes(toUtf8({&point, 1})));
    }
    return numbers;
}

/// In the other splits such lines count, since to leave them out would flatter the error rate.
void leaveOutUnlearnableTexts(Corpus& corpus, Remarks& remarks)
{
    const auto describe = [&](std::uint32_t row) -> std::pair<std::string, std::string> {
        const Label& label = corpus.labelOf(row);
        const auto unknown = std::ranges::find(label.characters, unknownCharacter);
        if (unknown != label.characters.end()) {
            return {"Texts with a character that is not in data.alphabet",
                    inQuotes(toUtf8(codePoints(label.text).substr(unknown - label.characters.begin(), 1)))};
        }
        return {"Texts that are too long for CTC", fmt::format("it needs {} steps, and the model gives {}",
                                                               stepsNeeded(label.characters), corpus.task.output[0])};
    };
    for (const Split split : allSplits) {
        std::erase_if(corpus.split(split).rows, [&](std::uint32_t row) {
            if (corpus.isLearnable(row))
                return false;
            const auto [what, cause] = describe(row);
            if (split == Split::Train)
                remarks.leaveOut(what, corpus.nameOf(row) + ": " + cause);
            else
                remarks.list(Severity::Warning, what + " are scored all the same", corpus.nameOf(row) + ": " + cause);
            return split == Split::Train;
        });
    }
}

void resolveTexts(Corpus& corpus, Remarks& remarks)
{
    const std::map<char32_t, int> numbers = resolveAlphabet(corpus);
    for (Label& label : corpus.labels) {
        for (const char32_t point : codePoints(label.text))
            label.characters.push_back(numbers.contains(point) ? numbers.at(point) : unknownCharacter);
    }
    leaveOutUnlearnableTexts(corpus, remarks);

    const int outputs = corpus.task.output.back();
    const std::string facts =
        fmt::format("The alphabet has {}, which with the blank need {} outputs, but the model has {}.",
                    counted(std::ssize(numbers), "character"), numbers.size() + 1, outputs);
    if (std::ssize(numbers) >= outputs)
        remarks.add(Severity::Error, facts + " Give its last layer that many, as Suggest does.");
    else if (std::ssize(numbers) + 1 < outputs && !corpus.resolved.train.isSynthetic())
        remarks.add(Severity::Warning, facts + " The spare outputs never have a sample.");
}

void resolveNumbers(Corpus& corpus, Remarks& remarks)
{
    for (Label& label : corpus.labels)
        label.number = static_cast<float>(parseDecimal(label.text).value_or(0));
    const bool areSets = !corpus.parts.front().labels->codes.empty() && corpus.parts.front().labels->targetCount > 0;
    if (areSets)
        compareWithOutputs(corpus, remarks);
    leaveOutRows(corpus, remarks,
                 areSets ? "Samples whose labels are NaN, or not all in data.classes,"
                         : "Samples with a target that is blank, NaN or not a number",
                 [&](std::uint32_t row) {
                     const bool isFine =
                         allFinite(corpus.targetsOf(row)) && allFinite({&corpus.labelOf(row).number, 1});
                     return isFine ? Fault() : Fault("");
                 });
    if (!corpus.task.type->traits.predictsFlags)
        return;
    for (const std::uint32_t row : corpus.split(Split::Train).rows) {
        if (std::ranges::any_of(corpus.targetsOf(row), [](float target) { return target < 0 || target > 1; }))
            remarks.list(Severity::Warning, "Targets of binary_cross_entropy lie outside 0..1", corpus.nameOf(row));
    }
}

} // namespace

std::vector<std::string> classNames(const std::vector<std::string>& texts)
{
    std::vector<std::string> names;
    names.reserve(texts.size());
    for (const std::string& text : texts)
        names.push_back(namesNoClass(trimmed(text)) ? "" : composed(printable(trimmed(text))));
    const auto isWhole = [](const std::string& name) {
        return name.empty() || isWholeNumber(withoutZeroFraction(name));
    };
    if (std::ranges::all_of(names, isWhole)) {
        for (std::string& name : names)
            name.resize(withoutZeroFraction(name).size());
    }
    return names;
}

std::vector<std::string> writtenLabels(const Part& part)
{
    Codebook book;
    for (const std::uint32_t position : part.labels->codes.empty() ? std::vector<std::uint32_t>{} : part.positions) {
        if (!part.store->isMissing(position))
            book.codeOf(part.labels->book.texts()[part.labels->codes[position]]);
    }
    return book.texts();
}

void gatherRows(Corpus& corpus, Remarks& remarks)
{
    expandLabelSets(corpus);
    const std::map<std::string, std::string> truths = spellingsOfTruths(corpus);
    Codebook book;
    const std::uint32_t none = book.codeOf("");
    for (std::uint32_t index = 0; const Part& part : corpus.parts) {
        const std::vector<std::string>& written = part.labels->book.texts();
        std::vector<std::uint32_t> codes;
        for (const std::string& text : corpus.task.type->takes(LabelKind::Texts) ? written : classNames(written)) {
            const std::string& original = written[codes.size()];
            if (trimmed(original) != original && text != original && !text.empty() && part.labels->book.has(text)) {
                remarks.list(Severity::Warning, "Labels that differ only in the spacing around them are taken as one",
                             fmt::format("{}: {} and {}", part.name, inQuotes(original), inQuotes(text)));
            }
            codes.push_back(book.codeOf(truths.contains(text) ? truths.at(text) : composed(text)));
        }
        for (const std::uint32_t position : part.positions)
            corpus.rows.push_back({index, position, codes.empty() ? none : codes[part.labels->codes[position]]});
        ++index;
    }
    for (const std::string& text : book.texts())
        corpus.labels.push_back({.text = text});
    corpus.labelKind = kindOfLabels(corpus);
}

void resolveLabels(Corpus& corpus, Remarks& remarks, const Progress& progress)
{
    if (corpus.labelKind == LabelKind::Masks) {
        leaveOutRows(corpus, remarks, "Samples whose mask does not exist", [&](std::uint32_t row) {
            const std::uint32_t position = corpus.rows[row].position;
            return corpus.masksOf(row).isMissing(position) ? Fault(corpus.masksOf(row).name(position)) : std::nullopt;
        });
        return resolveMaskClasses(corpus, remarks, progress);
    }
    leaveOutRows(
        corpus, remarks, "Samples whose label is blank, NaN or not of the others' kind", [&](std::uint32_t row) {
            return corpus.labelOf(row).text.empty() && corpus.targetsOf(row).empty() ? Fault("") : std::nullopt;
        });
    leaveOutRows(corpus, remarks, "Labels with a line break, where a quote may be open,", [&](std::uint32_t row) {
        const std::string& text = corpus.labelOf(row).text;
        return text.find_first_of("\r\n") != std::string::npos ? Fault(inQuotes(text)) : std::nullopt;
    });
    switch (corpus.labelKind) {
    case LabelKind::Classes: resolveClasses(corpus, remarks); break;
    case LabelKind::Texts: resolveTexts(corpus, remarks); break;
    case LabelKind::Numbers: resolveNumbers(corpus, remarks); break;
    case LabelKind::Masks: break;
    }
}

void leaveOutRows(Corpus& corpus, Remarks& remarks, std::string_view what,
                  const std::function<Fault(std::uint32_t row)>& fault)
{
    for (Subset& subset : corpus.splits) {
        std::erase_if(subset.rows, [&](std::uint32_t row) {
            const Fault found = fault(row);
            if (found)
                remarks.leaveOut(what, corpus.nameOf(row) + (found->empty() ? "" : ": ") + *found);
            return found.has_value();
        });
    }
}

} // namespace strata::data
