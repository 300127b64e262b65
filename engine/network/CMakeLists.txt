strata_library(network
    SOURCES Fusions.cpp MemoryEstimate.cpp Network.cpp Parameters.cpp Recording.cpp
    PUBLIC strata::model)
