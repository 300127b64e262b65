include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)
find_package(Qt6 REQUIRED COMPONENTS Gui Network Test)
include_directories(.)
# Qt Test defines each target's own folders, which would keep them from sharing precompiled headers.
set_property(TARGET Qt6::Test PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

# What several programs share, and what must be fast. Optimising a list of checks takes longer than running it.
set(support cli/Program.cpp data/Fixtures.cpp data/Fuzzing.cpp data/Volumes.cpp network/ReferenceLayers.cpp
    network/ReferenceLosses.cpp support/MadeUp.cpp support/Support.cpp)
add_library(strata-test-support STATIC ${support})
target_link_libraries(strata-test-support
    PUBLIC strata::data strata::training Qt6::Gui Qt6::Test
    PRIVATE PkgConfig::DataLibraries ZLIB::ZLIB)
target_compile_definitions(strata-test-support PRIVATE
    STRATA_SOURCE_DIR="${PROJECT_SOURCE_DIR}" STRATA_CLI="$<TARGET_FILE:strata-cli>")
target_compile_options(strata-test-support PRIVATE -O1)
add_dependencies(strata-test-support strata-cli)
add_compile_options(-O0)

precompile_headers(tests Qt6::Gui Qt6::Test)

# A new test needs no line here.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*Test.cpp)
list(FILTER tests EXCLUDE REGEX "^(cpu|gpu|runner|window)/")
strata_tests(engine-tests
    SOURCES ${tests} docs/Manual.cpp gpu/GpuSetupTest.cpp gpu/TrustTest.cpp
    LINKS strata::diff strata::evaluation strata::hub strata::onnx strata::runs strata::suggest strata::sweeps
        strata::tensorboard PkgConfig::ArchiveLibraries)
set_property(TEST ProcessesTest APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
set_tests_properties(ProcessesTest PROPERTIES DEPENDS OpenClTest) # It takes the kernels that this has compiled.

# A program of its own, so that the thread sanitizer needs to build little else.
strata_tests(runner-tests SOURCES runner/HandOverTest.cpp LINKS strata::runner)

strata_tool(fuzz-data SOURCES data/FuzzData.cpp LINKS strata-test-support)
strata_tool(list-scalars SOURCES tensorboard/ListScalars.cpp LINKS strata::tensorboard)
set_target_properties(fuzz-data list-scalars PROPERTIES EXCLUDE_FROM_ALL ON)

add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(window)
add_subdirectory(bench)
