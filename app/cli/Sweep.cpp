#include "cli/HeldOut.h"
#include "cli/Options.h"
#include "cli/Signals.h"
#include "cli/Table.h"
#include "cli/Terminal.h"
#include "cli/TrainingReport.h"
#include "compute/Backend.h"
#include "compute/Devices.h"
#include "core/Draft.h"
#include "core/Error.h"
#include "core/Files.h"
#include "core/Text.h"
#include "experiment/Migration.h"
#include "runs/store/Failure.h"
#include "runs/store/RunLock.h"
#include "sweeps/Folds.h"
#include "sweeps/Results.h"
#include "sweeps/SweepJson.h"
#include "sweeps/Trials.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace strata::cli {
namespace {

namespace fs = std::filesystem;
using Level = RunMessage::Level;

Sweep planFrom(const Arguments& arguments)
{
    SweepDesign design{.draws = arguments.count("--random").value_or(0),
                       .seeds = arguments.count("--seeds").value_or(1),
                       .folds = arguments.count("--folds").value_or(0),
                       .stopsPoorTrials = arguments.has("--stop-poor")};
    for (const std::string& axis : arguments.texts("--vary")) {
        const std::size_t equals = axis.find('=');
        if (equals == std::string::npos)
            throw InputError("--vary {}: it takes the form KEY=VALUES, such as training.batch_size=32,64.", axis);
        design.axes.push_back(parseAxis(axis.substr(0, equals), axis.substr(equals + 1)));
    }
    if (design.axes.empty() && !arguments.has("--seeds") && !arguments.has("--folds"))
        throw InputError("A sweep needs --vary, --seeds or --folds. For a single run, use train.");
    const fs::path file = arguments.text("FILE");
    return planSweep(file.stem().string(), loadExperiment(file, arguments.texts("--set")), design);
}

/// The planned sweep, as far as an earlier call has taken it in this folder.
Sweep continued(Sweep planned, const fs::path& folder)
{
    const fs::path file = folder / sweepFile;
    if (!fs::exists(file)) {
        const auto isLeftOver = [](const fs::path& entry) {
            return entry.filename() == RunLock::fileName || isDraft(entry);
        };
        if (fs::exists(folder) &&
            !(fs::is_directory(folder) && std::ranges::all_of(fs::directory_iterator(folder), isLeftOver)))
            throw InputError("{} already exists. A sweep needs a new folder or an empty one.", folder.string());
        return planned;
    }
    Sweep stored = parseSweep(readFile(file), file.string());
    if (stored.experiment.data.hasFormat1Conventions)
        planned.experiment = withFormat1Defaults(planned.experiment);
    if (formatSweep(stored.afresh()) != formatSweep(planned))
        throw InputError("{} holds another sweep, and a sweep is never overwritten. Choose another folder.",
                         folder.string());
    return stored;
}

class SweepRun {
public:
    SweepRun(Sweep& sweep, fs::path folder, const Arguments& arguments)
        : m_sweep(sweep), m_folder(std::move(folder)), m_arguments(arguments), m_control(saveOnSignals())
    {
    }

    /// False if a signal stopped it with trials still to do.
    bool runAll()
    {
        save();
        for (std::size_t at = 0; at < m_sweep.trials.size(); ++at) {
            Trial& trial = m_sweep.trials[at];
            if (trial.state == TrialState::Running) // An earlier call was killed.
                trial = concludeTrial(m_sweep, at, m_folder);
            if (trial.isOver())
                continue;
            if (!m_control.stopped())
                runTrial(at);
            save();
            if (!trial.isOver())
                return false;
        }
        save();
        return true;
    }

private:
    void save() const { writeFileAtomically(m_folder / sweepFile, formatSweep(m_sweep)); }

    void runTrial(std::size_t at)
    {
        Trial& trial = m_sweep.trials[at];
        tell(Level::Note, fmt::format("Run {} of {}: {}", at + 1, m_sweep.trials.size(), describeTrial(trial)));
        const RunRequest request =
            beginTrial(m_sweep, at, m_folder, m_arguments.text("--device"), m_arguments.count("--threads").value_or(0));
        save();
        try {
            TrainingReport report(request.folder);
            report.conclude(train(request, report, m_control));
            trial = concludeTrial(m_sweep, at, m_folder);
        } catch (const std::exception& error) {
            trial = refusedTrial(trial, describeFailure(error));
            tell(Level::Error, trial.failure);
        }
    }

    Sweep& m_sweep;
    fs::path m_folder;
    const Arguments& m_arguments;
    const RunControl& m_control;
};

void printResults(const Sweep& sweep)
{
    const ResultsTable results = tabulate(sweep);
    std::vector<Table::Column> columns;
    columns.reserve(results.columns.size() + 1);
    for (const ResultsTable::Column& column : results.columns)
        columns.push_back({column.title, column.isNumber ? Table::Right : Table::Left});
    columns.emplace_back();
    Table table(columns);
    for (ResultsTable::Row row : results.rows) {
        row.cells.emplace_back(row.isBest ? "best" : "");
        table.add(row.cells);
    }
    table.print();
}

std::optional<CrossValidation> heldOutOf(const Sweep& sweep, const fs::path& folder)
try {
    const std::vector<fs::path> folds = foldsOfBestVariant(sweep, folder);
    return folds.empty() ? std::nullopt : std::optional(crossValidate(folds));
} catch (const InputError& error) {
    tell(Level::Warning, fmt::format("The folds cannot be pooled. {}", error.what()));
    return std::nullopt;
}

void print(const Sweep& sweep, const Arguments& arguments)
{
    const std::optional<CrossValidation> heldOut = heldOutOf(sweep, arguments.text("--out"));
    if (!arguments.has("--json")) {
        if (heldOut)
            printHeldOut(*heldOut);
        return printResults(sweep);
    }
    Json json = parseJson(formatResults(sweep), {});
    if (heldOut)
        json["held_out"] = heldOutJson(*heldOut);
    fmt::print("{}\n", json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

int exitStatusOf(const Sweep& sweep)
{
    const auto count = [&](TrialState state) { return std::ranges::count(sweep.trials, state, &Trial::state); };
    for (const Trial& trial : sweep.trials) {
        if (trial.state == TrialState::Failed)
            tell(Level::Error, fmt::format("The run with {} failed. {}", describeTrial(trial), trial.failure));
    }
    if (count(TrialState::Failed) > 0)
        return FailedWhileRunning;
    // To find where training diverges is a result of a sweep, unless it finds nothing else.
    return count(TrialState::Diverged) == std::ssize(sweep.trials) ? Diverged : Done;
}

int runSweep(const Arguments& arguments)
{
    const fs::path folder = arguments.text("--out");
    if (folder.empty())
        throw InputError("--out names no folder.");
    const Sweep planned = planFrom(arguments);
    Sweep sweep = continued(planned, folder);
    openBackend(arguments.text("--device"), {.threads = arguments.count("--threads").value_or(0)});
    checkSweep(sweep);
    if (arguments.has("--dry-run")) {
        print(sweep, arguments);
        return Done;
    }

    if (std::error_code error; !fs::create_directories(folder, error) && error)
        throw InputError("{} cannot be made: {}.", folder.string(), error.message());
    const RunLock lock(folder);
    sweep = continued(planned, folder); // Another process may have had the folder until just now.
    const bool complete = SweepRun(sweep, folder, arguments).runAll();
    print(sweep, arguments);
    if (complete)
        return exitStatusOf(sweep);
    const auto left = std::ranges::count(sweep.trials, false, &Trial::isOver);
    tell(Level::Note, fmt::format("Stopped with {} to do. The same command goes on from here.", counted(left, "run")));
    return signalledExit();
}

} // namespace

Command sweepCommand()
{
    using enum Option::Takes;
    return {
        .name = "sweep",
        .help = "Train many runs from one experiment: over settings, seeds and folds",
        .options = {fileArgument,
                    {.name = "--out",
                     .help = "A new folder for the runs, or this same sweep's, to go on with it",
                     .valueName = "DIR",
                     .required = true},
                    {.name = "--vary",
                     .help = "A setting and its values: A,B,C or LOW..HIGH or log:LOW..HIGH. May be given many times",
                     .takes = Texts,
                     .valueName = "KEY=VALUES"},
                    {.name = "--random",
                     .help = "Draw N combinations in place of the whole grid",
                     .takes = Count,
                     .valueName = "N"},
                    {.name = "--seeds", .help = "Repeat each with N seeds", .takes = Count, .valueName = "N"},
                    {.name = "--folds", .help = "Cross-validate each over K folds", .takes = Count, .valueName = "K"},
                    {.name = "--stop-poor", .help = "Stop a run that falls behind the median", .takes = Nothing},
                    {.name = "--dry-run", .help = "Check and list the runs, and write nothing", .takes = Nothing},
                    jsonOption,
                    deviceOption,
                    threadsOption,
                    setOption},
        .run = runSweep};
}

} // namespace strata::cli
