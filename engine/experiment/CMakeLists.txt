strata_library(experiment PUBLIC strata::graph strata::tasks)
