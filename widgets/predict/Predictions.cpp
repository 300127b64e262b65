#include "predict/Predictions.h"

#include "common/Numbers.h"
#include "core/Error.h"
#include "runs/Export.h"
#include "runs/store/RunFolder.h"
#include "viewer/InputViews.h"

#include <unordered_map>

namespace strata {

Ensemble ModelSource::load() const
{
    Ensemble ensemble;
    if (!exported.empty())
        ensemble.members.push_back(loadExport(exported));
    for (const std::filesystem::path& run : runs)
        ensemble.members.push_back(loadTrainedModel(RunFolder(run), "best", WeightKind::Raw));
    return ensemble;
}

Predictions::Predictions(std::shared_ptr<const Ensemble> predictors, std::vector<std::filesystem::path> given,
                         const std::filesystem::path& masks, const Progress& progress)
    : ensemble(std::move(predictors)), paths(std::move(given)), question(questionOf(model()))
{
    ensemble->predict({.inputs = paths,
                       .masks = masks,
                       .unreadable = [this](const std::string& text) { problems << QString::fromStdString(text); },
                       .warn = [this](const std::string& text) { warnings << QString::fromStdString(text); },
                       .progress = progress},
                      [this](const Answer& answer) { answers.push_back(answer); });
    if (!hasPictures())
        return;
    std::unordered_map<std::string, ListedInput> listed;
    for (const ListedInput& input : listInputs(model(), paths))
        listed.emplace(input.origin.name, input);
    for (const Answer& answer : answers) {
        if (!listed.contains(answer.input))
            throw InputError("{} has gone while it was being predicted.", answer.input);
        inputs.push_back(listed.at(answer.input));
    }
}

QString Predictions::textOf(int answer) const
{
    QStringList numbers;
    for (const float number : answers[answer].numbers)
        numbers << formatMeasure(number);
    return numbers.isEmpty() ? QString::fromStdString(answers[answer].label) : numbers.join("; ");
}

Tile Predictions::tileOf(int answer) const
{
    const Answer& given = answers[answer];
    Tile tile{.label = textOf(answer), .name = QString::fromStdString(given.input)};
    tile.captions = {{.text = tile.label, .value = given.confidence ? formatPercent(*given.confidence, 0) : QString()},
                     {tile.name.section('/', -1), &Colours::mutedText}};
    if (!given.label.empty() && !hasMasks())
        tile.suggestion = given.label;
    if (hasPictures()) {
        tile.correction = additionOf(inputs[answer].origin, model().experiment);
        tile.file = inputs[answer].origin.file;
    }
    return tile;
}

Tile Predictions::readTile(int answer) const
{
    Tile tile = tileOf(answer);
    try {
        const Tile drawn =
            strata::tileOf({.plain = readExample(model(), inputs[answer]).shown}, model().experiment.data);
        tile.pictures = drawn.pictures;
        tile.slices = drawn.slices;
    } catch (const InputError& error) {
        tile.text = QString::fromUtf8(error.what());
        tile.unreadable = true;
    }
    return tile;
}

std::string Predictions::csvOf(const std::vector<int>& chosen) const
{
    std::string text;
    AnswerTable table(question, true, [&](const std::string& line) { text += line; });
    for (const int answer : chosen)
        table.add(answers[answer]);
    table.finish();
    return text;
}

} // namespace strata
