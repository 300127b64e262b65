strata_library(comparing
    SOURCES
        ComparePage.cpp
    PUBLIC strata::charts strata::session)
