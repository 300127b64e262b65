#pragma once

#include "core/Progress.h"
#include "data/sources/Finding.h"
#include "experiment/Experiment.h"

namespace strata::data {

/// Gathers findings, so that a thousand files with one fault make one finding.
class Remarks {
public:
    void add(Severity severity, const std::string& message);
    /// Names `item` under `heading`, which has no final stop. The first few items are listed and the rest counted.
    void list(Severity severity, const std::string& heading, std::string item);
    void leaveOut(std::string_view what, std::string item);

    /// The gravest first.
    std::vector<Finding> findings() const;
    /// Those that leaveOut() made.
    std::vector<std::string> leftOut() const;

private:
    struct Entry {
        Severity severity;
        std::string heading;
        std::vector<std::string> items;
        std::int64_t count = 0;

        std::string message() const;
    };

    Entry& entry(Severity severity, const std::string& heading);

    std::vector<Entry> m_entries;
};

} // namespace strata::data
