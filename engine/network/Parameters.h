#pragma once

#include "compute/Backend.h"
#include "core/LentTensors.h"
#include "graph/Plan.h"

namespace strata {

/// What starting from stored weights does to each tensor, by name.
struct WeightMatch {
    struct Misfit {
        std::string name;
        Shape stored;
        Shape needed;
    };

    std::vector<std::string> loaded;
    /// Not stored, in a layer with `restore: false`, or in a layer that has a misfit.
    std::vector<std::string> fresh;
    /// Stored, but not loaded.
    std::vector<std::string> unused;
    /// Stored with another shape. Each deserves a warning.
    std::vector<Misfit> misfits;
};

/// Matches by name. A layer with one tensor of another shape stays fresh as a whole.
WeightMatch matchWeights(const Plan& plan, const std::map<std::string, Shape>& stored);

/// Room for activations, which the networks of one set of weights take in turn. So a validation needs none of its own.
struct Workspace {
    std::vector<std::unique_ptr<Buffer>> buffers;
    /// This is the network whose values it holds.
    const void* user = nullptr;
};

/// All of a model's tensors on a device, in one buffer with the trainable ones first. They start at zero.
class Parameters {
public:
    Parameters(Backend& backend, const Plan& plan);

    /// Draws each tensor from the seed and its name alone, so that editing one layer leaves the others as they were.
    void initialise(std::uint64_t seed);
    /// Loads what matchWeights() allows and leaves the rest.
    WeightMatch startFrom(const Tensors& stored);
    /// Loads every tensor, from the names `prefix` + its own. Throws InputError if one is absent or misshapen.
    /// All three of these work on the tensors' own values, or else on their parts of `arena`.
    void restore(const Tensors& stored, const std::string& prefix = {}, std::optional<View> arena = {});
    Tensors download(const std::string& prefix = {}, std::optional<View> arena = {}) const;
    LentTensors lend(const std::string& prefix = {}, std::optional<View> arena = {}) const;
    /// Of the same model, on the same device.
    void copyFrom(const Parameters& other);

    Backend& backend() const { return *m_backend; }
    Workspace& workspace() const { return *m_workspace; }
    const std::vector<PlannedTensor>& tensors() const { return m_tensors; }
    View all() const { return m_buffer->view(); }
    View trainable() const { return all().slice(0, m_trainableSize); }
    /// The part of `arena` that belongs to a tensor. An arena is all(), or any buffer laid out like trainable().
    View part(View arena, int tensor) const { return arena.slice(m_offsets[tensor], m_tensors[tensor].count()); }

private:
    Backend* m_backend;
    std::vector<PlannedTensor> m_tensors;
    std::vector<std::int64_t> m_offsets;
    std::int64_t m_trainableSize = 0;
    std::unique_ptr<Buffer> m_buffer;
    std::unique_ptr<Workspace> m_workspace = std::make_unique<Workspace>();
};

/// For whole arenas, whose sizes are aligned().
void copyValues(Backend& backend, View from, View to);

} // namespace strata
