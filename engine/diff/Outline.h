#pragma once

#include "diff/Convention.h"

namespace strata {

/// A model as one list, in the order that it runs, so that layers can be paired across blocks. It points into a Plan.
struct Outline {
    /// Stands for the model's input among a step's sources.
    static constexpr int input = -1;

    /// One use of a layer, or the merge at the end of branches.
    struct Step {
        const PlannedLayer* layer = nullptr;
        std::string name;
        /// The containers around it, without the numbers of copies: "stage2.unit.0".
        std::string scope;
        /// The steps whose outputs it takes.
        std::vector<int> sources;
        /// The steps that its links lead to, by their setting. A container's `from` counts as that of its first step.
        std::map<std::string, std::vector<int>> links;
        /// Indexes into `groups`, from the outermost.
        std::vector<int> groups;
        std::int64_t parameters = 0;
        std::vector<FrameworkTensor> tensors;

        const std::string& type() const { return layer->settings.type(); }
        /// The same in every copy.
        std::string title() const { return scope.empty() ? name : scope + "." + name; }
    };

    /// The steps from `first` up to `end`.
    struct Group {
        enum class Kind { Container, Copy, Branch };

        Kind kind = Kind::Container;
        const PlannedLayer* container = nullptr;
        std::string path;
        int first = 0;
        int end = 0;
    };

    const Plan* plan = nullptr;
    std::vector<Step> steps;
    std::vector<Group> groups;

    int size() const { return static_cast<int>(steps.size()); }
    std::string titleOf(int step) const { return step == input ? "the input" : steps[step].title(); }
    const Shape& outputOf(int step) const { return step == input ? plan->input : steps[step].layer->output; }
};

Outline outlineOf(const Plan& plan, Convention convention);

} // namespace strata
