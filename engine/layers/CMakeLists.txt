strata_library(layers PUBLIC strata::autograd strata::settings)
