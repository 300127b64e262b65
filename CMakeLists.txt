cmake_minimum_required(VERSION 3.25)
project(Strata VERSION 0.2.0 DESCRIPTION "A desktop workbench for neural networks" LANGUAGES C CXX)

option(STRATA_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(STRATA_UNITY_BUILD "Compile each library as one file, which is far faster from scratch" ON)
set(STRATA_SANITIZERS "" CACHE STRING "What -fsanitize takes, in a tree for tests alone")

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)
include(cmake/NvidiaLibraries.cmake)

add_subdirectory(engine)
add_subdirectory(widgets)
add_subdirectory(app)
add_subdirectory(installer)

enable_testing()
add_subdirectory(tests)

if(STRATA_SANITIZERS)
    include(cmake/Sanitizers.cmake)
endif()
