strata_library(predict PUBLIC strata::viewer)
