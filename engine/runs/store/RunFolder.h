#pragma once

#include "experiment/Experiment.h"
#include "runs/store/Checkpoint.h"
#include "runs/store/MetricsFile.h"
#include "runs/store/RunMessage.h"
#include "runs/store/RunRecord.h"

#include <filesystem>
#include <vector>

namespace strata {

/// RunRecord::failure of a run whose process died.
constexpr const char* processDiedFailure = "The process that was training ended without closing the run.";

/// A stored run, to read. It is a value, and any thread may use it, also while the run is being written.
/// Whatever is missing or damaged is an InputError.
class RunFolder {
public:
    /// Reads run.json alone. A run whose process died is Failed, not Running.
    explicit RunFolder(const std::filesystem::path& folder);

    /// Absolute. Its last part is what a run is called in a list: "fashion-cnn-3".
    const std::filesystem::path& path() const { return m_path; }
    /// As it was when the folder was opened.
    const RunRecord& record() const { return m_record; }

    Experiment experiment(const std::vector<std::string>& overrides = {}) const;
    Curves curves() const;
    std::vector<RunMessage> messages() const;

    /// `which` is "best", "last" or a step.
    Checkpoint checkpoint(const std::string& which = "best") const;

    static constexpr const char* recordFile = "run.json";
    static constexpr const char* experimentFile = "experiment.json";
    /// A SplitRecord. Absent in format 1.
    static constexpr const char* samplesFile = "samples.bin";
    static constexpr const char* metricsFile = "metrics.csv";
    static constexpr const char* messagesFile = "messages.jsonl";
    /// Absent if the run has recorded no snapshot.
    static constexpr const char* snapshotsFile = "inside.jsonl";
    static constexpr const char* checkpointsFolder = "checkpoints";

private:
    std::filesystem::path m_path;
    RunRecord m_record;
};

bool isRunFolder(const std::filesystem::path& folder);

/// Gives the run that `source` is, or among whose checkpoints it lies.
std::optional<RunFolder> runOfWeights(const std::filesystem::path& source);

/// The runs that lie directly in `parent`, newest first. Passes over whatever is no readable run, and never throws.
std::vector<RunFolder> listRuns(const std::filesystem::path& parent);

/// Where runs go unless the user names a place: $XDG_DATA_HOME/strata/runs. It need not exist yet.
std::filesystem::path defaultRunsFolder();

/// A free path in `parent`, numbered past the runs there: "fashion-cnn-3" for the title "Fashion CNN". Makes nothing.
std::filesystem::path newRunPath(const std::filesystem::path& parent, std::string_view title);

} // namespace strata
