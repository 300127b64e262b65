# Plain programs, which check.sh also builds where there is no Qt.
add_executable(ConformanceTable ConformanceTable.cpp)
target_link_libraries(ConformanceTable PRIVATE strata::compute)
set_target_properties(ConformanceTable PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
strata_benchmark(StepBench LINKS strata::training strata::made-up)

strata_test(TrustTest LINKS strata::compute)
strata_test(DeviceMenuTest LINKS strata::desktop)

if(TARGET strata-opencl)
    strata_test(OpenClTest LINKS strata::opencl-driver strata::training strata::made-up)
    # Kernels stay compiled from one run of the tests to the next, and PoCL compiles each only once.
    set_property(TEST OpenClTest APPEND PROPERTY ENVIRONMENT
        XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache POCL_WORK_GROUP_SPECIALIZATION=0)
endif()

if(TARGET strata-cuda)
    strata_test(CudaTest LINKS strata::cuda-libraries ${CMAKE_DL_LIBS})
    target_compile_definitions(CudaTest PRIVATE STRATA_CUDA_DRIVER="${CUDA_cuda_driver_LIBRARY}")
    add_dependencies(CudaTest strata-cuda)
endif()
