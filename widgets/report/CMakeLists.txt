strata_library(report PUBLIC strata::common strata::results PRIVATE strata::diagram strata::session)
