add_library(strata-plain OBJECT Plain.cpp)
target_link_libraries(strata-plain PUBLIC strata::compute)
target_compile_options(strata-plain PRIVATE -O2)

# It starts itself again, to see what a new process chooses, and so has a main() of its own.
strata_tool(cpu-tests SOURCES CpuTest.cpp LINKS strata-plain strata-test-support)
set_target_properties(cpu-tests PROPERTIES AUTOMOC ON)
add_test(NAME CpuTest COMMAND cpu-tests)
set_tests_properties(CpuTest PROPERTIES LABELS cpu-tests TIMEOUT 600)

strata_tests(team-tests SOURCES TeamTest.cpp LINKS strata-threads)

strata_tests(tile-tests SOURCES MatrixUnitsTest.cpp ${PROJECT_SOURCE_DIR}/engine/cpu/products/Transpose.cpp
    LINKS strata-plain)
target_compile_options(tile-tests PRIVATE -Wno-unknown-pragmas)

strata_benchmark(PeakBench LINKS strata::compute)
target_compile_options(PeakBench PRIVATE -ffp-contract=fast -Wno-psabi)
