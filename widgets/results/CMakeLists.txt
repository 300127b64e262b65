strata_library(results
    SOURCES ConfusionPicture.cpp ResultText.cpp
    PUBLIC strata::charts strata::inspection strata::session)
