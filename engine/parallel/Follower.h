#pragma once

#include "data/Dataset.h"
#include "parallel/ReplicaLayout.h"
#include "parallel/Team.h"

/// The replicas other than the leader. Each answers the roll call, and then takes steps until it is told to quit.
/// They throw nothing: the leader hears of a problem at the roll call, and of a later one by an abandoned team.
namespace strata {

void followAsThread(Team& team, const std::string& device, const ReplicaLayout& layout, const Experiment& experiment,
                    const Dataset& dataset);

/// All that a process needs to know of a run. The experiment's paths are absolute.
std::string briefingFor(const ReplicaLayout& layout, const Experiment& experiment, const Dataset& dataset);
void followAsProcess(Team& team, const std::string& briefing);

} // namespace strata
