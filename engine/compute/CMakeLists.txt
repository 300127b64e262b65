strata_library(compute SOURCES Devices.cpp PUBLIC strata::core)
