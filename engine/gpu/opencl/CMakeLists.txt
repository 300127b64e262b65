find_package(OpenCL GLOBAL)
find_package(CLBlast CONFIG QUIET GLOBAL)
if(NOT OpenCL_FOUND OR NOT CLBlast_FOUND)
    message(NOTICE "Building without OpenCL, which needs CLBlast")
    return()
endif()

strata_library(opencl-driver PUBLIC strata::gpu OpenCL::OpenCL clblast EXCEPT Module.cpp)
gpu_module(opencl SOURCES Module.cpp LINKS strata::opencl-driver)
