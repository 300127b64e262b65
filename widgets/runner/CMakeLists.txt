strata_library(runner PUBLIC strata::run-loop Qt6::Core PRIVATE strata::runs)
