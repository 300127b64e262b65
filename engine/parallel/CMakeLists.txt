add_library(strata-parallel INTERFACE)
add_library(strata::parallel ALIAS strata-parallel)
