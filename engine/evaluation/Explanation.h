#pragma once

#include "core/Progress.h"
#include "core/Tensors.h"
#include "evaluation/AttentionMaps.h"
#include "evaluation/Question.h"
#include "graph/Plan.h"

/// What goes on inside a model for one sample.
namespace strata {

/// The layers whose outputs can be shown as maps, in the order in which they end: those that still have the input's
/// axes, and those whose tokens can be laid back on their grid.
std::vector<const PlannedLayer*> mappedLayers(const Plan& plan);

/// Where Grad-CAM is usually taken: the last mapped layer that has several positions, all of which reach the output,
/// and is no pool. Only in a transformer may it lie in a container. Null if no layer is mapped.
const PlannedLayer* usualGradCamLayer(const Plan& plan);

/// Weighs each channel of `output` by the mean of its gradient, sums them and keeps what is positive. The result has
/// one channel and the other axes of `input`. Its highest value is 1, unless nothing speaks for the score.
Tensor gradCam(const Tensor& output, const Tensor& gradient, const Shape& input);

/// Enlarges a map of one channel to the other axes of `input`, in blocks that show its cells.
Tensor inBlocksOver(const Shape& input, const Tensor& map);

struct ExplanationRequest {
    /// Paths of mapped layers. An empty one leaves that part out.
    std::string featureLayer;
    std::string gradCamLayer;
    /// The index in Question::names that Grad-CAM explains. By default the highest output, or the first character.
    std::optional<int> subject;
    /// The path that attentionMaps() takes. None leaves them out.
    std::optional<std::string> attentionLayer;
};

struct Explanation {
    ScoredSample scoredSample;
    /// The feature layer's output, on its grid.
    Tensor features;
    /// None for a line in which nothing was read.
    std::optional<int> subject;
    Tensor heat;
    std::optional<AttentionMaps> attention;
};

/// Works on the CPU. The batch has one sample.
Explanation explain(const TrainedModel& model, const Batch& batch, const ExplanationRequest& request,
                    const Progress& progress = {});

/// The weights that meet the input itself.
struct Filters {
    std::string layer;
    /// Each has the input's axes, channels last: a kernel, or a dense unit's weights in the shape of the input.
    std::vector<Tensor> filters;
};

/// No filters if the first weights are neither a convolution's nor those of a dense layer on the flattened input.
Filters firstFilters(const TrainedModel& model);

} // namespace strata
