add_library(strata-inspect INTERFACE)
add_library(strata::inspect ALIAS strata-inspect)
