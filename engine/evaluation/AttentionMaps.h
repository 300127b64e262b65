#pragma once

#include "core/Batch.h"
#include "core/Tensors.h"
#include "graph/Plan.h"

/// Where a transformer looks in one sample.
namespace strata {

class Parameters;
class Probe;

/// Those that reach the output, in order.
std::vector<const PlannedLayer*> attentionLayers(const Plan& plan);

/// The last attention layer, and those that lead to it and have the same steps, in order.
std::vector<const PlannedLayer*> rolloutLayers(const Plan& plan);

/// Each map holds the share of attention that a position gets. It is [grid..., 1], or else [steps, 1] if the steps have
/// no place in the input. What a class token gets is left out.
struct AttentionMaps {
    /// The mean over a layer's heads, or the rollout.
    Tensor overall;
    /// A layer has one for each head. A rollout has the mean of each of its layers.
    std::vector<Tensor> parts;
    bool liesOverInput = false;
    /// The step whose attention this is: the one that the model goes on with, or else its class token. Without either,
    /// it is the mean over all steps.
    std::optional<int> query;
    bool queryIsClassToken = false;
};

/// `plan` is that for the batch, which has one sample. `path` names one of attentionLayers(), or is empty for the
/// rollout of Abnar and Zuidema: the product of the layers' means, each averaged with the identity for its skip.
AttentionMaps attentionMaps(const Plan& plan, const Parameters& weights, const Probe& probe, const Batch& batch,
                            const std::string& path);

} // namespace strata
