add_library(strata-tensorboard INTERFACE)
add_library(strata::tensorboard ALIAS strata-tensorboard)
