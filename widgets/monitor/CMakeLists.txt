strata_library(monitor
    SOURCES
        MessageList.cpp
        RunCharts.cpp
        RunHeader.cpp
        RunList.cpp
        RunMonitor.cpp
        SchedulePreview.cpp
        TrainPage.cpp
        TrainingForm.cpp
    PUBLIC strata::charts strata::session)
