strata_library(compute SOURCES CpuDevice.cpp Devices.cpp PUBLIC strata::core)
