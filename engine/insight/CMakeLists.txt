add_library(strata-insight INTERFACE)
add_library(strata::insight ALIAS strata-insight)
