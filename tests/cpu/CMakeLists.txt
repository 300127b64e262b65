find_package(dnnl CONFIG REQUIRED)

add_library(strata-plain OBJECT Plain.cpp)
target_link_libraries(strata-plain PUBLIC strata::compute)
target_compile_options(strata-plain PRIVATE -O2)

# It starts itself again, to see what a new process chooses, and so has a main() of its own.
strata_tool(cpu-tests SOURCES CpuTest.cpp LINKS strata-plain strata-test-support)
set_target_properties(cpu-tests PROPERTIES AUTOMOC ON)
add_test(NAME CpuTest COMMAND cpu-tests)
set_tests_properties(CpuTest PROPERTIES LABELS cpu-tests TIMEOUT 600)

strata_tests(team-tests SOURCES TeamTest.cpp LINKS strata-threads DNNL::dnnl)

# The kernels that know their vectors' width, with that of AVX-512 but for any processor.
set(kernels Pointwise.cpp SmallProduct.cpp WeightGradient.cpp Winograd.cpp)
list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/engine/cpu/)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -Og)
strata_tests(wide-vector-tests SOURCES LargerProcessorTest.cpp PretendedBf16.cpp ${kernels}
    LINKS strata-plain strata-cpu-common)
target_compile_definitions(wide-vector-tests PRIVATE STRATA_WIDEST_VECTORS)
target_compile_options(wide-vector-tests PRIVATE -Wno-psabi)

# Clang refuses headers that were compiled without the threads' -fopenmp-simd.
set_target_properties(team-tests wide-vector-tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

strata_benchmark(PeakBench LINKS strata::compute)
target_compile_options(PeakBench PRIVATE -ffp-contract=fast -Wno-psabi)
