strata_library(core
    SOURCES Draft.cpp Files.cpp Machine.cpp Module.cpp Random.cpp Shape.cpp Text.cpp UserCache.cpp
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE ${CMAKE_DL_LIBS})
