# Plain programs, which check.sh also builds where there is no Qt.
strata_tool(ConformanceTable SOURCES ConformanceTable.cpp LINKS strata::compute)
strata_benchmark(StepBench LINKS strata::training)

# Only check.sh links this. As a target, it is compiled and linted here too.
add_library(strata-utf8-only OBJECT Utf8Only.cpp)
target_link_libraries(strata-utf8-only PRIVATE strata::text)

# Each links to its driver's libraries, which the other tests must do without.
if(TARGET strata-opencl)
    strata_tests(opencl-tests SOURCES OpenClTest.cpp LINKS strata::opencl-driver)
    # So that PoCL compiles each kernel only once.
    set_property(TEST OpenClTest APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
endif()

if(TARGET strata-cuda)
    set(sources CudaTest.cpp CudnnTest.cpp)
    if(nvidia_nccl)
        list(APPEND sources NcclTest.cpp ../../engine/gpu/cuda/Cuda.cpp ../../engine/gpu/cuda/Nccl.cpp)
    endif()
    strata_tests(cuda-tests SOURCES ${sources} LINKS strata::cuda-libraries)
    target_compile_definitions(cuda-tests PRIVATE STRATA_CUDA_STUB="${nvidia_root}/lib64/stubs/libcuda.so")
    add_dependencies(cuda-tests strata-cuda)
    # As with a toolkit in a folder that ldconfig does not know.
    add_test(NAME CudaWithoutLdconfig COMMAND ld.so --inhibit-cache $<TARGET_FILE:cuda-tests> CudaTest everyKernelCompiles)
    set_tests_properties(CudaWithoutLdconfig PROPERTIES LABELS cuda-tests)
endif()
