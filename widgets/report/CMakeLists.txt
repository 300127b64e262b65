add_library(strata-report INTERFACE)
add_library(strata::report ALIAS strata-report)
