#include "parallel/Follower.h"

#include "compute/Devices.h"
#include "core/Error.h"
#include "core/Parsing.h"
#include "data/Loader.h"
#include "parallel/Replica.h"

#include <nlohmann/json.hpp>

namespace strata {
namespace {

/// What a follower trains with.
struct FollowerState {
    FollowerState(const std::string& device, const ReplicaLayout& layout, const Experiment& experiment, Dataset data)
        : training(experiment.training),
          dataset(std::move(data)),
          backend(openBackend(device, layout.options)),
          trainer(*backend, analyse(experiment.model), training, runLength(training, dataset.epochSize()),
                  layout.replicas)
    {
    }

    Training training;
    Dataset dataset;
    std::unique_ptr<Backend> backend;
    Trainer trainer;
};

void obey(Team& team, const std::string& device, FollowerState& state)
{
    Replica replica(team, device, state.trainer);
    std::optional<Loader> loader;
    StepOrder order;
    for (order.broadcast(team); order.kind != StepOrder::Kind::Quit; order.broadcast(team)) {
        if (order.kind == StepOrder::Kind::CopyStateAndStep)
            loader.emplace(state.dataset, state.training, order.stepsDone, 0, Shard{team.rank(), team.size()});
        const Batch& batch = *loader->next();
        replica.step(order, batch, loader->takeWarnings());
    }
}

void follow(Team& team, const std::string& device, const std::function<std::unique_ptr<FollowerState>()>& prepare)
{
    std::unique_ptr<FollowerState> state;
    std::string problem;
    try {
        state = prepare();
    } catch (const std::exception& error) {
        problem = blame(team, device, error.what());
    }
    try {
        if (callTheRoll(team, problem).empty())
            obey(team, device, *state);
    } catch (const std::exception& error) {
        team.abandon(blame(team, device, error.what()));
    }
}

} // namespace

void followAsThread(Team& team, const std::string& device, const ReplicaLayout& layout, const Experiment& experiment,
                    const Dataset& dataset)
{
    follow(team, device, [&] { return std::make_unique<FollowerState>(device, layout, experiment, dataset); });
}

std::string briefingFor(const ReplicaLayout& layout, const Experiment& experiment, const Dataset& dataset)
{
    const nlohmann::json briefing = {
        {"version", STRATA_VERSION},           {"devices", layout.givenDevices},
        {"threads", layout.givenThreads},      {"precision", layout.options.precision},
        {"kernels", layout.options.kernels},   {"experiment", formatExperiment(experiment, Defaults::SpelledOut)},
        {"fingerprint", dataset.fingerprint()}};
    return briefing.dump() + '\n' + formatSplitRecord(dataset.record());
}

void followAsProcess(Team& team, const std::string& briefing)
{
    std::string_view record = briefing;
    const nlohmann::json told = nlohmann::json::parse(takeUntil(record, '\n'));
    const ReplicaLayout layout(told.at("devices").get<std::string>(),
                               {.threads = told.at("threads").get<int>(),
                                .precision = told.at("precision").get<Precision>(),
                                .kernels = told.at("kernels").get<std::string>()});
    follow(team, layout.devices.front(), [&] {
        if (const auto version = told.at("version").get<std::string>(); version != STRATA_VERSION)
            throw InputError("It runs Strata {}, but the first process runs {}.", STRATA_VERSION, version);
        const Experiment experiment = parseExperiment(told.at("experiment").get<std::string>(), "/experiment.json");
        const Dataset dataset(experiment, analyse(experiment.model), {}, {.record = parseSplitRecord(record).value()});
        if (dataset.fingerprint() != told.at("fingerprint").get<std::string>())
            throw InputError("Its data differs from the first process's. Every machine needs the same files under the "
                             "same paths.");
        return std::make_unique<FollowerState>(layout.devices.front(), layout, experiment, dataset);
    });
}

} // namespace strata
