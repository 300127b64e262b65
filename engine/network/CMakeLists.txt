strata_library(network PUBLIC strata::experiment)
