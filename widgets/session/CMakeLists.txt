strata_library(session
    SOURCES
        Document.cpp
    PUBLIC strata::common)
