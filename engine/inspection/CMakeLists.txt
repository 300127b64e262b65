add_library(strata-inspection INTERFACE)
add_library(strata::inspection ALIAS strata-inspection)
