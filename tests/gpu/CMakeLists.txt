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
    strata_tests(cuda-tests SOURCES CudaTest.cpp LINKS strata::cuda-libraries ${CMAKE_DL_LIBS})
    target_compile_definitions(cuda-tests PRIVATE STRATA_CUDA_DRIVER="${CUDA_cuda_driver_LIBRARY}")
    add_dependencies(cuda-tests strata-cuda)
endif()
