strata_library(session PUBLIC strata::common strata::runner strata::runs strata::sweeps
    PRIVATE nlohmann_json::nlohmann_json)
