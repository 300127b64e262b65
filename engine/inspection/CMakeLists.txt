strata_library(inspection
    SOURCES Confusion.cpp Explanation.cpp Inspection.cpp Roc.cpp Specimen.cpp Verdict.cpp
    PUBLIC strata::runs)
