strata_library(queue PUBLIC strata::sweeps PRIVATE strata::session)
