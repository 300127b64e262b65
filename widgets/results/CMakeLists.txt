strata_library(results PUBLIC strata::charts strata::evaluation PRIVATE strata::session)
