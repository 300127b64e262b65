add_library(strata-inside INTERFACE)
add_library(strata::inside ALIAS strata-inside)
