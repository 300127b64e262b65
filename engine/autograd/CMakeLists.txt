strata_library(autograd PUBLIC strata::compute)
