# The backend is built once for each instruction set, as modules of which one is loaded. So Eigen and the compiler
# use full-width vectors, and the program still starts on any processor.
find_package(dnnl CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# oneDNN binds to these threads once in a process, so all the modules must share them.
add_library(strata-threads SHARED
    Threads.cpp threads/Headcount.cpp threads/LoadMeter.cpp threads/OpenMp.cpp threads/Team.cpp)
target_include_directories(strata-threads PUBLIC ${PROJECT_SOURCE_DIR}/engine)
target_compile_options(strata-threads PUBLIC -fopenmp-simd)
target_link_libraries(strata-threads PRIVATE Threads::Threads)
target_link_options(strata-threads PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/threads/OpenMp.map)
install(TARGETS strata-threads LIBRARY DESTINATION ${STRATA_MODULE_DIR})

# What is the same for every instruction set. oneDNN chooses its own at run time.
add_library(strata-cpu-common OBJECT Gemm.cpp HostBuffer.cpp KernelChoice.cpp OneDnn.cpp)
target_link_libraries(strata-cpu-common PUBLIC strata::core strata-threads DNNL::dnnl PRIVATE Eigen3::Eigen)
set_source_files_properties(KernelChoice.cpp PROPERTIES COMPILE_DEFINITIONS
    "STRATA_VERSION=\"${PROJECT_VERSION}\";STRATA_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")

function(cpu_module instruction_set)
    set(target strata-cpu-${instruction_set})
    strata_module(cpu-${instruction_set}
        SOURCES Activations.cpp Arithmetic.cpp Attention.cpp AttentionHead.cpp CpuBackend.cpp Depthwise.cpp Losses.cpp
            Lstm.cpp Normalisation.cpp PixelLoss.cpp Pointwise.cpp Pooling.cpp Products.cpp Rows.cpp SmallProduct.cpp
            WeightGradient.cpp Winograd.cpp
        LINKS strata-cpu-common Eigen3::Eigen
        USES strata::compute)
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
