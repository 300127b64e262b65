#pragma once

#include "results/ResultText.h"
#include "runs/store/RunMessage.h"
#include "runs/store/RunRecord.h"

#include <memory>

namespace strata {

/// All that a report says of a run.
struct ReportFacts {
    /// The one that the user gave it, or else its folder's.
    QString name;
    QString note;
    Experiment experiment;
    Plan plan;
    RunRecord record;
    std::vector<RunMessage> messages;
    std::vector<TitledChart> curves;

    /// The best checkpoint on the test split, or else on validation. Null if that could not be had.
    std::shared_ptr<const ErrorAnalysis> analysis;
    /// If the run is one fold of a whole cross-validation. Then the analysis is the pooled one.
    std::shared_ptr<const CrossValidation> crossValidation;
    std::int64_t inspectedStep = 0;
    QString whyNotInspected;
};

/// Slow, as it scores a split, and any thread may call it. Throws InputError if the run cannot be read, but does
/// without its checkpoints and its data.
ReportFacts gatherReportFacts(const std::filesystem::path& run, const Progress& progress = {});

} // namespace strata
