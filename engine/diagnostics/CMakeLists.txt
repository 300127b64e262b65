strata_library(diagnostics PUBLIC strata::data strata::training PRIVATE nlohmann_json::nlohmann_json)
