find_package(CLI11 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

set(precompiled_headers strata-engine-headers)
strata_library(commands
    PUBLIC strata::diff strata::run-loop
    PRIVATE strata::evaluation strata::hub strata::onnx strata::runs strata::suggest strata::sweeps
        nlohmann_json::nlohmann_json ${UTF8PROC_LIBRARY}
    EXCEPT main.cpp)

add_executable(strata-cli main.cpp)
target_link_libraries(strata-cli PRIVATE strata::commands CLI11::CLI11)
# Parsing a command line takes no time however it is compiled, but optimising CLI11 takes long.
set_source_files_properties(main.cpp PROPERTIES
    COMPILE_DEFINITIONS STRATA_VERSION="${PROJECT_VERSION}"
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
