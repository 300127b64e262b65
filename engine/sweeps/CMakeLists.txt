strata_library(sweeps PUBLIC strata::run-loop PRIVATE strata::evaluation nlohmann_json::nlohmann_json)
