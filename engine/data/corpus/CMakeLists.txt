strata_library(corpus PUBLIC strata::sources strata::transforms PRIVATE PkgConfig::DataLibraries)
