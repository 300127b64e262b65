strata_library(session
    SOURCES
        BackgroundTask.cpp
        Document.cpp
        ProgressRow.cpp
        ProgressTask.cpp
        RunListModel.cpp
        RunQueue.cpp
        RunSession.cpp
        RunText.cpp
        Runner.cpp
        SampleCounter.cpp
    PUBLIC strata::common strata::sweeps)
