strata_library(evaluation PUBLIC strata::run-loop PRIVATE strata::runs)
