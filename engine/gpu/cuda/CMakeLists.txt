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
    PUBLIC strata::gpu CUDA::toolkit ${CUDA_nvrtc_LIBRARY} ${CUDNN_LIBRARY}
    EXCEPT Cuda.cpp CudaDriver.cpp Module.cpp Nccl.cpp)
target_include_directories(strata-cuda-libraries SYSTEM PUBLIC ${CUDNN_INCLUDE_DIR})
gpu_module(cuda
    SOURCES Cuda.cpp CudaDriver.cpp Module.cpp
    LINKS CUDA::cuda_driver CUDA::cublas strata::cuda-libraries)
if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
    target_sources(strata-cuda PRIVATE Nccl.cpp)
    target_compile_definitions(strata-cuda PRIVATE STRATA_NCCL)
    target_include_directories(strata-cuda SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
    target_link_libraries(strata-cuda PRIVATE ${NCCL_LIBRARY})
endif()
