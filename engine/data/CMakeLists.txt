find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED GLOBAL)
pkg_check_modules(DataLibraries REQUIRED IMPORTED_TARGET GLOBAL libutf8proc libxxhash libzip)
pkg_check_modules(ArchiveLibraries REQUIRED IMPORTED_TARGET GLOBAL libarchive libcrypto)
# Debian's CMake files for nifti_clib name programs and paths that its packages lack.
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)

strata_library(data
    SOURCES
        Check.cpp Dataset.cpp Downloads.cpp Inputs.cpp Loader.cpp Remarks.cpp SamplesFile.cpp Survey.cpp Task.cpp
        corpus/Corpus.cpp corpus/Itinerary.cpp corpus/Labelling.cpp corpus/Opening.cpp
        corpus/Encoding.cpp corpus/LabelSets.cpp formats/Cells.cpp formats/Header.cpp formats/Layout.cpp
        formats/Array.cpp formats/Bytes.cpp formats/Csv.cpp formats/Decimal.cpp formats/Idx.cpp formats/ImageHeader.cpp
        formats/Nifti.cpp formats/Npy.cpp formats/Npz.cpp formats/Numbers.cpp formats/SampleFile.cpp
        formats/ScratchFolder.cpp formats/Table.cpp formats/Unicode.cpp
        pipeline/Augment.cpp pipeline/Cache.cpp pipeline/Fit.cpp pipeline/Grid.cpp pipeline/Pipeline.cpp
        ParallelFor.cpp SplitRecord.cpp
        splits/Dealing.cpp splits/Division.cpp splits/Format1Splits.cpp splits/Groups.cpp splits/Identity.cpp
        splits/Watched.cpp
        sources/Arrays.cpp sources/ClassFolders.cpp sources/Columns.cpp sources/Delimited.cpp sources/FileStore.cpp
        sources/Filter.cpp sources/Part.cpp sources/Records.cpp sources/Sources.cpp sources/Synthetic.cpp
        sources/FeatureTable.cpp sources/Headings.cpp sources/LabelColumns.cpp sources/Manifest.cpp sources/Options.cpp
        sources/TableStore.cpp
        corpus/Measuring.cpp formats/Bidi.cpp pipeline/Coding.cpp pipeline/Orientation.cpp sources/FolderRoles.cpp
    PUBLIC strata::model
    PRIVATE strata::text PkgConfig::ArchiveLibraries PkgConfig::DataLibraries ZLIB::ZLIB ICU::uc ${NIFTI_LIBRARY})
target_include_directories(strata-data SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR})
# A program that installs no downloads should not load libarchive and its own libraries at every start.
target_link_options(strata-data INTERFACE LINKER:--as-needed)
# These loop over every value of every sample.
set_source_files_properties(formats/Numbers.cpp pipeline/Augment.cpp pipeline/Fit.cpp pipeline/Grid.cpp
    pipeline/Pipeline.cpp PROPERTIES COMPILE_OPTIONS "-ftree-vectorize;-fno-trapping-math")

# Debian has OpenCV's CMake files only in the package that brings all of OpenCV.
find_path(OPENCV_INCLUDE_DIR opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(part IN ITEMS core imgcodecs imgproc)
    find_library(OPENCV_${part}_LIBRARY opencv_${part} REQUIRED)
    list(APPEND opencv_libraries ${OPENCV_${part}_LIBRARY})
endforeach()
find_package(JPEG REQUIRED)
find_package(TIFF REQUIRED COMPONENTS CXX)
strata_module(codecs
    SOURCES codecs/Codecs.cpp codecs/Decoders.cpp
    LINKS strata::core ${opencv_libraries} JPEG::JPEG TIFF::CXX TIFF::TIFF)
target_include_directories(strata-codecs SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
add_dependencies(strata-data strata-codecs)
