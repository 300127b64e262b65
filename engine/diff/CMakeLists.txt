strata_library(diff PUBLIC strata::graph PRIVATE strata::network)
