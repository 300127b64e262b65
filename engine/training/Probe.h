#pragma once

#include "core/Batch.h"
#include "experiment/Training.h"
#include "network/Mode.h"
#include "network/Parameters.h"
#include "network/Recipe.h"
#include "tasks/Meter.h"

#include <functional>

namespace strata {

/// One layer's output for a batch, reduced on the device to two figures for each channel.
struct LayerSummary {
    /// "stage2.4.unit.0.conv_1"
    std::string path;
    /// "relu"
    std::string type;
    /// Over samples and positions. A channel that never varies has a variance of 0.
    std::vector<float> means;
    std::vector<float> variances;
    /// Whether every value is.
    bool finite = true;
};

/// Both are [samples, the layer's output...], channels last.
struct Attribution {
    Tensor output;
    Tensor gradient;
};

/// Looks inside a model, on the device that holds its weights. It has its own memory, only for the length of a call,
/// and reads `weights` as they are then. It changes nothing.
/// Layers go by PlannedLayer::path, containers too; an unknown one is an InputError. A batch may have any size, and
/// another shape than the model's input if the same tensors fit it. Only score() needs labels.
class Probe {
public:
    using Batches = std::function<const Batch*()>;

    /// `betweenLayers` may block or throw.
    Probe(Parameters& weights, const Model& model, const Training& training, std::function<void()> betweenLayers = {});

    /// Every layer in the order in which they end, so a container follows what it holds. Keeps no activations.
    std::vector<LayerSummary> summarise(const Batch& batch, Mode mode = {}) const;
    /// By path. Each is [samples, the layer's output...], channels last.
    Tensors outputs(const Batch& batch, const std::vector<std::string>& paths, Mode mode = {}) const;
    /// In evaluation, a layer's output and the gradient, with respect to it, of Σ weight · raw score.
    /// `weights` is [samples, the model's output...]. Keeps the activations after that layer.
    Attribution attribute(const Batch& batch, const std::string& path, std::span<const float> weights) const;

    /// Scores batches until `next` returns null.
    Metrics score(const Batches& next, Mode mode = {}) const;

private:
    void pass(const Batch& batch, Plan plan, Mode mode, Recipe::Hook hook) const;

    Parameters* m_weights;
    Model m_model;
    Training m_training;
    std::function<void()> m_betweenLayers;
};

} // namespace strata
