strata_benchmark(WindowBench LINKS PkgConfig::DataLibraries strata::desktop)
target_compile_definitions(WindowBench PRIVATE STRATA_CLI="$<TARGET_FILE:strata-cli>")
add_dependencies(WindowBench strata-cli)

strata_benchmark(DataBench LINKS strata::data)
target_compile_definitions(DataBench PRIVATE STRATA_CLI="$<TARGET_FILE:strata-cli>")
add_dependencies(DataBench strata-cli)

strata_benchmark(EditorBench LINKS strata::editor)

strata_benchmark(CompareBench LINKS strata::desktop strata::models strata::runtable)
set_target_properties(CompareBench PROPERTIES AUTOMOC ON)

strata_benchmark(MonitoringBench LINKS strata::runs)

strata_benchmark(ScalingBench LINKS strata::runs)
