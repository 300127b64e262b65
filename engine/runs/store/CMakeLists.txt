strata_library(run-store PUBLIC strata::exchange PRIVATE strata::diagnostics nlohmann_json::nlohmann_json)
