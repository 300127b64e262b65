strata_library(session
    SOURCES
        Document.h
    PUBLIC strata::common)
