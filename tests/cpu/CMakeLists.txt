find_package(dnnl CONFIG REQUIRED)

add_library(strata-plain OBJECT Plain.cpp)
target_link_libraries(strata-plain PUBLIC strata::compute)

strata_test(CpuTest LINKS strata-plain)
strata_test(TeamTest LINKS strata-threads DNNL::dnnl)

# The kernels that know their vectors' width, with that of AVX-512 but for any processor.
set(kernels Pointwise.cpp SmallProduct.cpp WeightGradient.cpp Winograd.cpp)
list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/engine/cpu/)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -Og)
strata_test(LargerProcessorTest SOURCES PretendedBf16.cpp ${kernels}
    LINKS strata-plain strata-cpu-common)
target_compile_definitions(LargerProcessorTest PRIVATE STRATA_WIDEST_VECTORS)
target_compile_options(LargerProcessorTest PRIVATE -Wno-psabi)

strata_benchmark(PeakBench LINKS strata::compute)
target_compile_options(PeakBench PRIVATE -ffp-contract=fast -Wno-psabi)
