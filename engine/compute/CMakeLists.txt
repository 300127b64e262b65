strata_library(compute PUBLIC strata::core)
