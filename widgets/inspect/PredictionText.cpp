#include "inspect/PredictionText.h"

#include "common/Numbers.h"
#include "core/Text.h"
#include "results/TaskView.h"

#include <QCoreApplication>

#include <algorithm>

namespace strata {
namespace {

constexpr std::size_t mostNumbers = 12;

void append(Caption& caption, const Question& question, int name, bool isMarked)
{
    if (name == Reading::nothing)
        return;
    if (!caption.text.isEmpty())
        caption.text += viewOf(question).style().separator;
    const QString text = QString::fromStdString(question.names[name]);
    const int start = static_cast<int>(caption.text.size());
    // An accent cannot be marked without its letter.
    const int before = start > 0 && !text.isEmpty() && text.front().isMark() ? 1 : 0;
    if (isMarked)
        caption.marks.push_back({start - before, static_cast<int>(text.size()) + before});
    caption.text += text;
}

QString numbersOf(const std::vector<float>& values)
{
    QStringList texts;
    for (std::size_t at = 0; at < std::min(values.size(), mostNumbers); ++at)
        texts << formatMeasure(values[at]);
    return texts.join("; ") + (values.size() > mostNumbers ? "; …" : "");
}

} // namespace

PredictionText::PredictionText(const Question& question, const ScoredSample& scoredSample)
    : truth{.markColour = &Colours::success},
      prediction{.value = scoredSample.confidence ? formatPercent(*scoredSample.confidence, 0) : QString()}
{
    const PredictionStyle style = viewOf(question).style();
    if (style.showsNumbers) {
        truth.text = numbersOf(scoredSample.targets);
        prediction = {.text = numbersOf(scoredSample.outputs), .colour = &Colours::accent};
        return;
    }
    int mistakes = 0;
    if (scoredSample.hasTruth) {
        for (const Reading reading : question.task->readings(scoredSample)) {
            const bool isMarked = !reading.isRight() && style.marksMistakes;
            append(truth, question, reading.truth, isMarked);
            append(prediction, question, reading.predicted, isMarked);
            mistakes += reading.isRight() ? 0 : 1;
        }
    } else {
        for (const int name : scoredSample.predicted)
            append(prediction, question, name, false);
    }
    if (scoredSample.hasTruth && !style.marksMistakes)
        prediction.colour = mistakes > 0 ? &Colours::error : &Colours::success;
    if (scoredSample.hasTruth && style.countsMistakes)
        prediction.value = QString::fromStdString(counted(mistakes, "error"));
    for (Caption* caption : {&truth, &prediction}) {
        if (caption->text.isEmpty() && (scoredSample.hasTruth || caption == &prediction)) {
            caption->text = QCoreApplication::translate("PredictionText", "(nothing)");
            caption->colour = &Colours::mutedText;
        }
    }
}

} // namespace strata
