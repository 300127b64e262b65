#include "evaluation/Ensemble.h"

#include "core/Error.h"

#include <algorithm>

namespace strata {
namespace {

/// What the members have said of one input.
struct Votes {
    Answer named;
    int count = 0;
    std::vector<float> outputSums;
    std::map<std::vector<int>, double> texts;

    void add(const Prediction& prediction)
    {
        ++count;
        outputSums.resize(prediction.outputs.size());
        std::ranges::transform(outputSums, prediction.outputs, outputSums.begin(), std::plus());
        if (prediction.outputs.empty())
            texts[prediction.labels] += prediction.confidence.value_or(0);
    }

    Prediction mean(const TaskType& task) const
    {
        Prediction result{.outputs = outputSums};
        for (float& output : result.outputs)
            output /= static_cast<float>(count);
        if (!texts.empty()) {
            const auto best = std::ranges::max_element(texts, {}, [](const auto& text) { return text.second; });
            result.labels = best->first;
            result.confidence = best->second / count;
        } else if (task.takes(LabelKind::Classes)) {
            result.labels = {nearestClass(result.outputs)};
            result.confidence = result.outputs[result.labels.front()];
        } else if (task.traits.predictsFlags) {
            result.confidence = 1;
            for (int output = 0; const float probability : result.outputs) {
                *result.confidence *= std::max(probability, 1 - probability);
                if (probability > 0.5F)
                    result.labels.push_back(output);
                ++output;
            }
        }
        return result;
    }
};

} // namespace

void Ensemble::predict(const Request& request, const std::function<void(const Answer&)>& answer) const
{
    std::int64_t done = 0;
    if (members.size() == 1) {
        const auto counting = [&](const Answer& next) {
            report(request.progress, "Predicting", ++done);
            answer(next);
        };
        return Inference(members.front(), request.device, request.threads)
            .predict(request.inputs, counting, request.unreadable, request.warn, request.masks);
    }
    const TaskType& task = members.front().experiment.training.task(members.front().plan);
    if (task.takes(LabelKind::Masks) || !request.masks.empty())
        throw InputError("Masks are not averaged over folds. Predict them with one fold's run.");

    std::vector<Votes> all;
    const Inference::Warn toldAlready = [](const std::string&) {};
    for (const TrainedModel& member : members) {
        const bool isFirst = &member == &members.front();
        std::size_t at = 0;
        const auto take = [&](Answer named, const Prediction& prediction) {
            report(request.progress, "Predicting", ++done, isFirst ? 0 : std::ssize(all) * std::ssize(members));
            if (isFirst)
                all.push_back({std::move(named)});
            else if (at == all.size() || all[at].named.input != named.input)
                throw InputError("{}: the inputs have changed while they were being predicted.", named.input);
            all[at++].add(prediction);
        };
        Inference(member, request.device, request.threads)
            .decode(request.inputs, take, isFirst ? request.unreadable : toldAlready,
                    isFirst ? request.warn : toldAlready);
    }
    for (Votes& votes : all) {
        Answer worded = answerOf(members.front(), votes.mean(task));
        worded.input = std::move(votes.named.input);
        worded.ids = std::move(votes.named.ids);
        answer(worded);
    }
}

} // namespace strata
