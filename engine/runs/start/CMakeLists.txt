strata_library(run-start PUBLIC strata::parallel strata::run-store PRIVATE strata::diagnostics)
target_compile_definitions(strata-run-start PRIVATE STRATA_VERSION="${PROJECT_VERSION}")
