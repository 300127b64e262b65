strata_library(training
    SOURCES
        Decoding.cpp Evaluator.cpp LossFunction.cpp MemoryCheck.cpp NormStatistics.cpp Optimizer.cpp Plateau.cpp
        Probe.cpp Tally.cpp Trainer.cpp
    PUBLIC strata::network)
