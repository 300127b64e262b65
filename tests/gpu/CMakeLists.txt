add_executable(ConformanceTable ConformanceTable.cpp)
target_link_libraries(ConformanceTable PRIVATE strata::compute)
set_target_properties(ConformanceTable PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
