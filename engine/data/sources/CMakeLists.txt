strata_library(sources
    PUBLIC strata::experiment strata::formats
    PRIVATE strata::transforms PkgConfig::DataLibraries ZLIB::ZLIB)
