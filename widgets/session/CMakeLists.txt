# On its own, so that the hand-over from the job thread can be tested under sanitizers without the widgets.
strata_library(runner SOURCES RunData.cpp Runner.cpp PUBLIC Qt6::Core strata::runs)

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
        RunWatcher.cpp
        SampleCounter.cpp
        Sequel.cpp
    PUBLIC strata::common strata::runner strata::sweeps)
