#include "data/Check.h"

#include "cli/Options.h"
#include "cli/StoredModel.h"
#include "cli/TaskProgress.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "settings/Json.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace strata::cli {
namespace {

void printFindingsAsJson(const CheckReport& report)
{
    Json findings = Json::array();
    for (const Finding& finding : report.findings)
        findings.push_back({{"severity", severityName(finding.severity)}, {"message", finding.message}});
    fmt::print("{}\n", Json{{"findings", findings}, {"classes", report.classes}}.dump());
}

/// A file that cannot be read is a finding too, so that --json always prints JSON.
CheckReport reportOn(const Arguments& arguments)
try {
    return checkExperiment(loadFileOrRun(arguments.text("FILE"), arguments.texts("--set")), TaskProgress());
} catch (const InputError& error) {
    if (!arguments.has("--json"))
        throw;
    return {.findings = {{Severity::Error, printable(error.what())}}};
}

int check(const Arguments& arguments)
{
    const CheckReport report = reportOn(arguments);
    if (arguments.has("--json")) {
        printFindingsAsJson(report);
    } else {
        for (const Finding& finding : report.findings)
            fmt::print("{}: {}\n", severityName(finding.severity), finding.message);
    }
    return report.hasErrors() ? BadInput : Done;
}

} // namespace

Command checkCommand()
{
    return {.name = "check",
            .help = "Read the data and the model, and list what is wrong with them",
            .options = {fileArgument, jsonOption, setOption},
            .run = check};
}

} // namespace strata::cli
