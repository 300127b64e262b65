strata_library(compare
    SOURCES
        Alignment.cpp
        Breakdown.cpp
        Convention.cpp
        Diff.cpp
        DiffRows.cpp
        Listing.cpp
        ListingDiff.cpp
        Outline.cpp
        Pairing.cpp
        Pattern.cpp
        Reasons.cpp
        SummaryReader.cpp
        VariableReader.cpp
        Wording.cpp
    PUBLIC strata::model
    PRIVATE strata::network)
