strata_library(training PUBLIC strata::network)
