strata_library(network
    SOURCES
        Layers.cpp
        MemoryPlan.cpp
        Network.cpp
        Parameters.cpp
        Program.cpp
        Rewrites.cpp
        Tape.cpp
        layers/Branches.cpp
        layers/Convolution.cpp
        layers/Elementwise.cpp
        layers/Linear.cpp
        layers/Lstm.cpp
        layers/Normalisation.cpp
        layers/Pooling.cpp
        layers/Reshape.cpp
    PUBLIC strata::compute strata::model)
