#pragma once

#include "core/Random.h"
#include "diagnostics/Snapshot.h"
#include "runs/loop/Run.h"
#include "support/Support.h"

#include <fmt/format.h>

namespace strata::test {

/// Trains small networks on made-up tables of 8 features, and keeps what the last run said and recorded.
class Clinic : public RunObserver {
public:
    struct Table {
        int rows = 400;
        /// How far the first feature lies to either side of the offset, by class. At 0 there is nothing to learn.
        double signal = 3;
        /// Added to every feature.
        double offset = 0;
        /// One row in so many is "rare", and the rest "usual".
        int rareEvery = 2;
    };

    Clinic() { useTable({}); }

    void useTable(const Table& table)
    {
        std::string text = "a,b,c,d,e,f,g,h,label\n";
        Random random(1, Purpose::Synthesis);
        for (int row = 0; row < table.rows; ++row) {
            const bool isRare = row % table.rareEvery == 0;
            for (int feature = 0; feature < 8; ++feature) {
                const double signal = feature > 0 ? 0 : (isRare ? table.signal : -table.signal);
                text += fmt::format("{:.4f},", table.offset + signal + random.normal());
            }
            text += isRare ? "rare\n" : "usual\n";
        }
        scratch.write("table.csv", text);
    }

    /// `layers` come before the two scores, and each ends in a comma. `training` has no braces.
    RunRequest request(const std::string& layers, const std::string& training,
                       const std::vector<std::string>& overrides = {})
    {
        const std::string text = fmt::format(
            R"({{"format": 1, "model": {{"input": [8], "layers": [{} {{"type": "dense", "name": "scores", "units": 2}}]}},
                "data": {{"train": "table.csv", "validation": 0.2, "scale": "none"}}, "training": {{{}}}}})",
            layers, training);
        return {.experiment = parseExperiment(text, scratch / "experiment.json", overrides),
                .folder = scratch / fmt::format("run-{}", ++m_runs),
                .threads = 1};
    }

    RunRecord run(const RunRequest& request)
    {
        findings.clear();
        snapshots.clear();
        return train(request, *this, control).value();
    }

    /// Of the findings, in their order: "dead_units single_class".
    std::string topics() const
    {
        std::string text;
        for (const RunMessage& finding : findings)
            text += (text.empty() ? "" : " ") + finding.topic;
        return text;
    }

    void said(const RunMessage& message) override
    {
        if (message.isFinding())
            findings.push_back(message);
        if (message.isFinding() && stopsAtAFinding)
            control.stop();
    }

    void snapped(const Snapshot& snapshot) override { snapshots.push_back(snapshot); }

    Scratch scratch;
    RunControl control;
    bool stopsAtAFinding = false;
    std::vector<RunMessage> findings;
    std::vector<Snapshot> snapshots;

private:
    int m_runs = 0;
};

constexpr const char* hiddenLayer = R"({"type": "dense", "name": "hidden", "units": 32}, {"type": "relu"},)";
constexpr const char* normalisedLayer =
    R"({"type": "dense", "name": "hidden", "units": 32}, {"type": "batch_norm"}, {"type": "relu"},)";

} // namespace strata::test
