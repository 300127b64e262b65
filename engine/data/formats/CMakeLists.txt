# Debian's CMake files for nifti_clib name programs and paths that its packages lack.
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)

strata_library(formats
    PUBLIC strata::settings
    PRIVATE strata::text ICU::uc PkgConfig::DataLibraries ZLIB::ZLIB ${NIFTI_LIBRARY})
target_include_directories(strata-formats SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR})
set_property(TARGET strata-formats APPEND PROPERTY COMPILE_DEFINITIONS STRATA_MODULE_DIR="${STRATA_MODULE_DIR}")
target_compile_options(strata-formats PRIVATE ${vectorised})
