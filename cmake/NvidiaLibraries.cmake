# Finds CUDA 12 or later, cuDNN 9 and NCCL. Sets `nvidia_root`, `nvidia_includes`, and `nvidia_NAME` for each library
# that is there. Nothing is cached, and a build configures again by itself when one of them comes or goes.
# CMake's FindCUDAToolkit will not do: it needs nvcc, and settles on Debian 12's CUDA 11 where that is installed.

set(CUDAToolkit_ROOT "$ENV{CUDAToolkit_ROOT}" CACHE PATH "A CUDA toolkit to use, rather than the first that is found")

function(find_nvidia_root)
    set(data_home "$ENV{XDG_DATA_HOME}")
    if(NOT IS_ABSOLUTE "${data_home}")
        set(data_home "$ENV{HOME}/.local/share")
    endif()
    # The second is where installer/install-cuda.sh puts them, in a folder for each.
    foreach(root IN ITEMS ${CUDAToolkit_ROOT} "${data_home}/strata/cuda/nvidia/*" /usr/local/cuda /opt/cuda /usr)
        file(GLOB header CONFIGURE_DEPENDS "${root}/include/cuda.h")
        if(header)
            file(STRINGS ${header} version REGEX "^#define CUDA_VERSION +(1[2-9]|[2-9][0-9])[0-9][0-9][0-9]$")
        endif()
        if(header AND version)
            set(nvidia_root ${root} PARENT_SCOPE)
            return()
        endif()
    endforeach()
endfunction()

# NVIDIA's Debian packages put cuDNN and NCCL among the system's libraries, and not in the toolkit.
function(find_nvidia_library name header)
    find_path(headers ${header} HINTS ${nvidia_includes} NO_CACHE)
    foreach(folder IN ITEMS "${nvidia_root}/lib64" "${nvidia_root}/lib" /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
        file(GLOB files CONFIGURE_DEPENDS "${folder}/lib${name}.so.[0-9]" "${folder}/lib${name}.so.[0-9][0-9]")
        if(files AND headers)
            list(GET files -1 file)
            set(nvidia_${name} ${file} PARENT_SCOPE)
            set(nvidia_includes ${nvidia_includes} ${headers} PARENT_SCOPE)
            return()
        endif()
    endforeach()
endfunction()

find_nvidia_root()
if(nvidia_root)
    file(GLOB nvidia_includes "${nvidia_root}/include")
    find_nvidia_library(cublas cublas_v2.h)
    find_nvidia_library(cudnn cudnn_graph.h) # Only version 9 has it.
    find_nvidia_library(nccl nccl.h)
    find_nvidia_library(nvrtc nvrtc.h)
endif()
