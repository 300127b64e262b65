strata_library(compare PUBLIC strata::graph PRIVATE strata::models strata::queue strata::runtable)
