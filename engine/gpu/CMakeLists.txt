# One backend, and a module for each driver, so that the programs start where a driver is missing.
strata_library(gpu PUBLIC strata::core USES strata::compute)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*)
set_source_files_properties(Source.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON OBJECT_DEPENDS "${kernels}")

function(gpu_module name)
    strata_module(${name} ${ARGN})
    target_link_options(strata-${name} PRIVATE LINKER:--exclude-libs,ALL)
    add_dependencies(strata-compute strata-${name})
endfunction()

add_subdirectory(opencl)
add_subdirectory(cuda)
