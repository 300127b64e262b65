strata_library(monitor PUBLIC strata::charts strata::session PRIVATE strata::samples strata::snapshots)
