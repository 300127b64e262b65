# One backend, and a module for each driver, so that the programs start where a driver is missing.
strata_library(gpu SOURCES Convolver.cpp GpuBackend.cpp Kernels.cpp Layers.cpp Losses.cpp Source.cpp PUBLIC strata::core)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*)
set_source_files_properties(Source.cpp PROPERTIES OBJECT_DEPENDS "${kernels}")

function(gpu_module name)
    strata_module(${name} ${ARGN})
    target_link_options(strata-${name} PRIVATE LINKER:--exclude-libs,ALL)
    add_dependencies(strata-compute strata-${name})
endfunction()

find_package(OpenCL)
find_package(CLBlast CONFIG QUIET)
if(OpenCL_FOUND AND CLBlast_FOUND)
    strata_library(opencl-driver SOURCES opencl/OpenCl.cpp opencl/OpenClDriver.cpp PUBLIC strata::gpu OpenCL::OpenCL clblast)
    gpu_module(opencl SOURCES opencl/Module.cpp LINKS strata::opencl-driver)
else()
    message(STATUS "Building without OpenCL, which needs CLBlast")
endif()

find_package(CUDAToolkit 12 QUIET)
find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS}) # Only version 9 has it.
find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
if(NOT CUDAToolkit_FOUND OR NOT CUDNN_INCLUDE_DIR OR NOT CUDNN_LIBRARY)
    message(STATUS "Building without CUDA, which needs NVIDIA's toolkit (12 or later) and cuDNN 9")
    return()
endif()

# What needs no driver, so that the tests can run it. CUDA::nvrtc would link the driver.
strata_library(cuda-libraries
    SOURCES cuda/Compiler.cpp cuda/Cudnn.cpp
    PUBLIC strata::gpu CUDA::toolkit ${CUDA_nvrtc_LIBRARY} ${CUDNN_LIBRARY})
target_include_directories(strata-cuda-libraries SYSTEM PUBLIC ${CUDNN_INCLUDE_DIR})
gpu_module(cuda
    SOURCES cuda/Cuda.cpp cuda/CudaDriver.cpp cuda/Module.cpp
    LINKS CUDA::cuda_driver CUDA::cublas strata::cuda-libraries)
if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
    target_sources(strata-cuda PRIVATE cuda/Nccl.cpp)
    target_compile_definitions(strata-cuda PRIVATE STRATA_NCCL)
    target_include_directories(strata-cuda SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
    target_link_libraries(strata-cuda PRIVATE ${NCCL_LIBRARY})
endif()
