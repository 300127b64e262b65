strata_library(snapshots PUBLIC strata::charts strata::diagnostics PRIVATE strata::common)
