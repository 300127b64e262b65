# A tree of its own for the tests that run under STRATA_SANITIZERS. It defines the target "sanitized", which builds
# their programs, and keeps that build cheap.

# Modules that the tests cannot load here, or do not load, are built empty.
set(unneeded cuda opencl mpi)
if(STRATA_SANITIZERS STREQUAL "thread")
    set(programs runner-tests team-tests)
    list(APPEND unneeded codecs cpu-avx2 cpu-avx512 download protobuf)
    set(kernel_optimisation -O0)
else()
    set(programs cpu-tests engine-tests runner-tests team-tests tile-tests)
    file(READ /proc/cpuinfo processor)
    if(NOT processor MATCHES " avx512f")
        list(APPEND unneeded cpu-avx512)
    endif()
    set(kernel_optimisation -O1) # Unoptimised, Eigen is too slow for more than the hand-over's few steps.
endif()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Empty.cpp CONTENT "")
foreach(module IN LISTS unneeded)
    if(TARGET strata-${module})
        set_target_properties(strata-${module} PROPERTIES SOURCES ${PROJECT_BINARY_DIR}/Empty.cpp LINK_LIBRARIES "")
    endif()
endforeach()
foreach(instruction_set IN ITEMS baseline avx2 avx512)
    if(TARGET strata-cpu-${instruction_set})
        target_compile_options(strata-cpu-${instruction_set} PRIVATE ${kernel_optimisation})
    endif()
endforeach()

add_custom_target(sanitized)
add_dependencies(sanitized ${programs})
list(JOIN programs "|" labels)
file(WRITE ${PROJECT_BINARY_DIR}/sanitized-programs.txt "^(${labels})$")
