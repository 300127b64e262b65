strata_library(runtable PUBLIC strata::charts strata::session PRIVATE strata::evaluation strata::tensorboard)
