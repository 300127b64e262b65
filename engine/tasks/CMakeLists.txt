strata_library(tasks PUBLIC strata::compute strata::settings)
