find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED GLOBAL)
pkg_check_modules(DataLibraries REQUIRED IMPORTED_TARGET GLOBAL libutf8proc libxxhash libzip)
pkg_check_modules(ArchiveLibraries REQUIRED IMPORTED_TARGET GLOBAL libarchive libcrypto)

# For the libraries that loop over every value of every sample.
set(vectorised -ftree-vectorize -fno-trapping-math)

add_subdirectory(formats)
add_subdirectory(codecs)
add_subdirectory(dicom)
add_subdirectory(transforms)
add_subdirectory(sources)
add_subdirectory(corpus)
add_subdirectory(splits)

strata_library(data PUBLIC strata::corpus PRIVATE strata::splits PkgConfig::ArchiveLibraries)
# A program that installs no downloads should not load libarchive and its own libraries at every start.
target_link_options(strata-data INTERFACE LINKER:--as-needed)
