strata_library(comparing
    SOURCES
        ComparePage.cpp
        ComparedModels.cpp
        DiffModel.cpp
        DiffView.cpp
        ListingBox.cpp
        ModelMenu.cpp
        ModelsTab.cpp
        PartChart.cpp
        SizesView.cpp
        StackedBars.cpp
        Treemap.cpp
    PUBLIC strata::charts strata::compare strata::session)
