#pragma once

#include "experiment/Experiment.h"
#include "graph/Edits.h"

#include <map>

/// Starting weights are found by name, so training.init_paths remembers the paths that layers had when they were
/// stored.
namespace strata {

/// Gives the experiment the edited model. Layers that have a new path keep their starting weights.
Experiment withEdit(Experiment experiment, const EditedModel& edited);

/// Gives the name under which the starting weights hold a tensor or a layer.
std::string storedName(const std::string& name, const std::vector<std::string>& initPaths);

/// Renames stored tensors, or their shapes, to what the plan calls them. A tensor that is not stored under its former
/// name is looked for under its own, so a layer can still be renamed to meet its weights.
template <typename Stored>
std::map<std::string, Stored> underPlannedNames(std::map<std::string, Stored> stored, const Plan& plan,
                                                const Training& training)
{
    const std::vector<std::string> initPaths = training.settings.texts("init_paths");
    std::map<std::string, Stored> renamed;
    std::vector<std::string> formerNames;
    for (const PlannedTensor& tensor : plan.tensors) {
        if (const auto found = stored.find(storedName(tensor.name, initPaths));
            found != stored.end() && found->first != tensor.name) {
            renamed.emplace(tensor.name, found->second);
            formerNames.push_back(found->first);
        }
    }
    for (const std::string& name : formerNames)
        stored.erase(name);
    renamed.merge(stored);
    return renamed;
}

} // namespace strata
