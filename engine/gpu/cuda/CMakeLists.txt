# In the build folder as in an installation, where the Device menu says that it is.
configure_file(${PROJECT_SOURCE_DIR}/installer/install-cuda.sh ${PROJECT_BINARY_DIR}/share/strata/install-cuda.sh COPYONLY)
if(NOT nvidia_cublas OR NOT nvidia_cudnn OR NOT nvidia_nvrtc)
    message(NOTICE "Building without CUDA, which needs version 12 or later and cuDNN 9: see installer/install-cuda.sh")
    file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libstrata-cuda.so)
    return()
endif()

# What needs no driver, so that the tests can run it.
strata_library(cuda-libraries
    PUBLIC strata::gpu ${nvidia_nvrtc} ${nvidia_cudnn} ${CMAKE_DL_LIBS}
    EXCEPT Cards.cpp Cuda.cpp CudaDriver.cpp Module.cpp Nccl.cpp)
target_include_directories(strata-cuda-libraries SYSTEM PUBLIC ${nvidia_includes})
# The driver's library is not linked but loaded first, so that a machine without one can build this.
gpu_module(cuda
    SOURCES Cards.cpp Cuda.cpp CudaDriver.cpp Module.cpp
    LINKS ${nvidia_cublas} strata::cuda-libraries)
if(nvidia_nccl)
    target_sources(strata-cuda PRIVATE Nccl.cpp)
    target_compile_definitions(strata-cuda PRIVATE STRATA_NCCL)
    target_link_libraries(strata-cuda PRIVATE ${nvidia_nccl})
endif()
