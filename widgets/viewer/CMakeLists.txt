strata_library(viewer PUBLIC strata::samples strata::session)
