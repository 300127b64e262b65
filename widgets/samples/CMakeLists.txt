strata_library(samples PUBLIC strata::common strata::data)
