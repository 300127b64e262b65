# Debian has OpenCV's CMake files only in the package that brings all of OpenCV.
find_path(OPENCV_INCLUDE_DIR opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(part IN ITEMS core imgcodecs imgproc)
    find_library(OPENCV_${part}_LIBRARY opencv_${part} REQUIRED)
    list(APPEND opencv_libraries ${OPENCV_${part}_LIBRARY})
endforeach()
find_package(JPEG REQUIRED)
find_package(TIFF REQUIRED COMPONENTS CXX)
strata_module(codecs
    SOURCES Codecs.cpp Decoders.cpp
    USES strata::formats
    LINKS strata::core ${opencv_libraries} JPEG::JPEG TIFF::CXX TIFF::TIFF)
target_include_directories(strata-codecs SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
add_dependencies(strata-formats strata-codecs)
