strata_library(compute
    SOURCES
        Conformance.cpp
        CpuDevice.cpp
        Devices.cpp
        Trust.cpp
        conformance/Cases.cpp
        conformance/Reference.cpp
        conformance/ReferenceLayers.cpp
        conformance/ReferenceLosses.cpp
        conformance/ReferenceWindows.cpp
        conformance/SmallConvolutions.cpp
    PUBLIC strata::core)
