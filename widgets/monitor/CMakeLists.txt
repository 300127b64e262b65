strata_library(monitor
    SOURCES
        FindingCard.cpp
        InlineForm.cpp
        MessageList.cpp
        MessageText.cpp
        RateForm.cpp
        RunActions.cpp
        RunCharts.cpp
        RunCurves.cpp
        RunHeader.cpp
        RunList.cpp
        RunMonitor.cpp
        SchedulePreview.cpp
        SequelForm.cpp
        TrainPage.cpp
        TrainingForm.cpp
    PUBLIC strata::charts strata::session
    PRIVATE strata::inside)
