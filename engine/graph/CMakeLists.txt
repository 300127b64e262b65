strata_library(graph PUBLIC strata::layers)
