# The backend is built once for each instruction set, as modules of which one is loaded. So Eigen and the compiler
# use full-width vectors, and the program still starts on any processor.
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# All the modules share one team of threads.
add_library(strata-threads SHARED Threads.cpp threads/Headcount.cpp threads/LoadMeter.cpp threads/Team.cpp)
target_include_directories(strata-threads PUBLIC ${PROJECT_SOURCE_DIR}/engine)
target_link_libraries(strata-threads PRIVATE Threads::Threads)
install(TARGETS strata-threads LIBRARY DESTINATION ${STRATA_MODULE_DIR})

# A module is compiled as two files, of which only the first reads Eigen.
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM layers Threads.cpp)
file(GLOB products CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} products/*.cpp)
set_source_files_properties(${layers} PROPERTIES UNITY_GROUP layers)
set_source_files_properties(${products} PROPERTIES UNITY_GROUP products)

function(cpu_module instruction_set)
    set(target strata-cpu-${instruction_set})
    strata_module(cpu-${instruction_set}
        SOURCES ${layers} ${products}
        LINKS strata::core strata-threads Eigen3::Eigen
        USES strata::compute)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${STRATA_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    target_compile_definitions(${target} PRIVATE EIGEN_DONT_PARALLELIZE STRATA_CPU_BUILD="${instruction_set}"
        "STRATA_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
    # Nothing reads errno or the exception flags, and keeping them right would stop loops from being vectorised.
    target_compile_options(${target} PRIVATE -O3 -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=fast
        $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage> ${ARGN})
    add_dependencies(strata-compute ${target})
endfunction()

cpu_module(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    cpu_module(avx2 -mavx2 -mfma)
    # GCC 12 warns of values that its own AVX-512 headers leave undefined on purpose.
    cpu_module(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma
        $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized> $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized>)
endif()
