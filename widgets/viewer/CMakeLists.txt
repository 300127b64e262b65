strata_library(viewer PUBLIC strata::evaluation strata::samples strata::session)
