# The gallery's models are compiled in without their weights, so that they can be counted and timed before a download.
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/pretrained/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(file IN LISTS files)
    cmake_path(GET file STEM LAST_ONLY name)
    file(READ ${file} text)
    string(APPEND entries "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/PretrainedFiles.inc CONTENT "@entries@" @ONLY)

strata_library(suggest PUBLIC strata::data strata::compute PRIVATE strata::hub strata::run-start)
target_include_directories(strata-suggest PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
