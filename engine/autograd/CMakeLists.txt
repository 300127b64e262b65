strata_library(autograd
    SOURCES
        Activations.cpp Arithmetic.cpp Linear.cpp Lstm.cpp MemoryPlan.cpp Normalisation.cpp Products.cpp Program.cpp
        Shapes.cpp Tape.cpp Windows.cpp
    PUBLIC strata::compute)
