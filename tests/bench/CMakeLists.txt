strata_benchmark(WindowBench LINKS PkgConfig::DataLibraries strata::desktop)
target_compile_definitions(WindowBench PRIVATE STRATA_CLI="$<TARGET_FILE:strata-cli>")
add_dependencies(WindowBench strata-cli)

add_executable(DataBench DataBench.cpp)
target_link_libraries(DataBench PRIVATE strata-data-fixtures)
target_compile_definitions(DataBench PRIVATE STRATA_CLI="$<TARGET_FILE:strata-cli>")
set_target_properties(DataBench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
add_dependencies(DataBench strata-cli)
