strata_library(inspect
    SOURCES
        ConfusionTab.cpp
        ConfusionView.cpp
        Examiner.cpp
        InspectHeader.cpp
        InspectPage.cpp
        MapCard.cpp
        MapPictures.cpp
        SampleTab.cpp
        SampleView.cpp
        ScoresTab.cpp
        Stepper.cpp
        VerdictText.cpp
    PUBLIC strata::results strata::samples)
