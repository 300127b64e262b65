strata_library(core PUBLIC fmt::fmt Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
