find_package(CLI11 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

strata_library(commands
    SOURCES
        Commands.cpp PlanTables.cpp Signals.cpp Table.cpp TaskProgress.cpp Terminal.cpp Training.cpp
        TrainingReport.cpp
        Check.cpp Devices.cpp Diff.cpp Evaluate.cpp Export.cpp Fork.cpp Import.cpp Predict.cpp RateTest.cpp Resume.cpp
        Samples.cpp Steer.cpp Summary.cpp Sweep.cpp Train.cpp
    PUBLIC strata::sweeps
    PRIVATE strata::compare strata::exchange strata::inspection strata::onnx
        nlohmann_json::nlohmann_json ${UTF8PROC_LIBRARY})

add_executable(strata-cli main.cpp)
target_link_libraries(strata-cli PRIVATE strata::commands CLI11::CLI11)
# Parsing a command line takes no time however it is compiled, but optimising CLI11 takes long.
set_source_files_properties(main.cpp PROPERTIES
    COMPILE_DEFINITIONS STRATA_VERSION="${PROJECT_VERSION}"
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
