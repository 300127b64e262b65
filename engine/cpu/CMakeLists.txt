# The backend is built once for each instruction set, as modules of which one is loaded. So Eigen and the compiler
# use full-width vectors, and the program still starts on any processor.
find_package(dnnl CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# What is the same for every instruction set. oneDNN chooses its own at run time.
add_library(strata-cpu-common OBJECT HostBuffer.cpp KernelChoice.cpp OneDnn.cpp Threads.cpp)
target_link_libraries(strata-cpu-common PUBLIC strata::core DNNL::dnnl PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
set_source_files_properties(KernelChoice.cpp PROPERTIES COMPILE_DEFINITIONS
    "STRATA_VERSION=\"${PROJECT_VERSION}\";STRATA_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")

function(cpu_module instruction_set)
    set(target strata-cpu-${instruction_set})
    strata_module(cpu-${instruction_set}
        SOURCES Activations.cpp Arithmetic.cpp CpuBackend.cpp Depthwise.cpp Losses.cpp Lstm.cpp Normalisation.cpp
            Pointwise.cpp Pooling.cpp Products.cpp Rows.cpp SmallProduct.cpp Winograd.cpp
        LINKS strata-cpu-common Eigen3::Eigen OpenMP::OpenMP_CXX)
    target_compile_definitions(${target} PRIVATE EIGEN_DONT_PARALLELIZE STRATA_CPU_BUILD="${instruction_set}")
    # Nothing reads errno or the exception flags, and keeping them right would stop loops from being vectorised.
    target_compile_options(${target} PRIVATE -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast ${ARGN})
    add_dependencies(strata-compute ${target})
endfunction()

cpu_module(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    cpu_module(avx2 -mavx2 -mfma)
    # GCC 12 warns of values that its own AVX-512 headers leave undefined on purpose.
    cpu_module(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma
        $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized> $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized>)
endif()
