strata_library(settings PUBLIC strata::core nlohmann_json::nlohmann_json PRIVATE strata::text)
