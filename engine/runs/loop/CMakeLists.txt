strata_library(run-loop PUBLIC strata::diagnostics strata::run-start PRIVATE strata::tensorboard)
