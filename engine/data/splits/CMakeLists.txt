strata_library(splits PUBLIC strata::corpus)
