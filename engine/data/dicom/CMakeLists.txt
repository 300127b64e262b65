# GDCM aborts on many damaged files, so it runs in a program of its own, which data/formats/DicomDecoder.h starts.
# Debian's CMake files for GDCM name programs that its library packages lack.
find_path(GDCM_INCLUDE_DIR gdcmReader.h PATH_SUFFIXES gdcm-3.0 gdcm-3.2 REQUIRED)
foreach(part IN ITEMS MSFF DSED Common)
    find_library(GDCM_${part}_LIBRARY gdcm${part} REQUIRED)
    list(APPEND gdcm_libraries ${GDCM_${part}_LIBRARY})
endforeach()

add_executable(strata-dicom Attributes.cpp Headers.cpp Main.cpp Pixels.cpp)
target_include_directories(strata-dicom PRIVATE ${PROJECT_SOURCE_DIR}/engine)
target_include_directories(strata-dicom SYSTEM PRIVATE ${GDCM_INCLUDE_DIR})
target_link_libraries(strata-dicom PRIVATE ${gdcm_libraries} PkgConfig::DataLibraries)
target_link_options(strata-dicom PRIVATE LINKER:--as-needed)
set_target_properties(strata-dicom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
    INSTALL_RPATH $ORIGIN UNITY_BUILD ${STRATA_UNITY_BUILD})
if(STRATA_SANITIZERS) # It limits its own memory, which leaves no room for a sanitizer's.
    target_compile_options(strata-dicom PRIVATE -fno-sanitize=all)
    target_link_options(strata-dicom PRIVATE -fno-sanitize=all)
endif()
install(TARGETS strata-dicom RUNTIME DESTINATION ${STRATA_MODULE_DIR})
add_dependencies(strata-formats strata-dicom)
