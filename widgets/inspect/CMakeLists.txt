strata_library(inspect PUBLIC strata::results strata::samples strata::session strata::viewer)
