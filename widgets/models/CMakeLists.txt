strata_library(models PUBLIC strata::charts strata::diff strata::experiment PRIVATE strata::session strata::suggest)
