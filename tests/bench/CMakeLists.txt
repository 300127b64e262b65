strata_benchmark(WindowBench LINKS PkgConfig::DataLibraries strata::desktop)
target_compile_definitions(WindowBench PRIVATE STRATA_CLI="$<TARGET_FILE:strata-cli>")
add_dependencies(WindowBench strata-cli)
