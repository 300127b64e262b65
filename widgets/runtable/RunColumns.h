#pragma once

#include "runtable/RunGroups.h"

#include <QCoreApplication>
#include <QVariant>

namespace strata {

/// A column of the table of runs.
class RunColumn {
    Q_DECLARE_TR_FUNCTIONS(RunColumn)

public:
    enum class Kind { Name, State, Best, Last, Parameters, Time, Speed, Setting, Note };

    struct Cell {
        QString text;
        /// What it sorts by, where that is not its text.
        std::optional<double> number;
    };

    /// With the metrics that these runs have, and the settings in which they differ.
    static std::vector<RunColumn> columnsFor(const std::vector<ComparedRun>& runs);

    QString title() const;
    QString explanation() const;
    Cell cell(const ComparedRun& run) const;

    bool operator==(const RunColumn&) const = default;

    Kind kind = Kind::Name;
    /// A metric's name, or a setting's key.
    std::string key;
    bool isNumber = false;
};

} // namespace strata
