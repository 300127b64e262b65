# A script for check_includes() in Targets.cmake. It fails if one of `files` includes a header of the project from a
# folder that is not `allowed`, and otherwise touches `stamp`.
cmake_minimum_required(VERSION 3.25)

foreach(file IN LISTS files)
    file(STRINGS ${file} includes REGEX "^#include \".+/.+\\.h\"")
    foreach(line IN LISTS includes)
        string(REGEX REPLACE "^#include \"(.+)/[^/]+\".*" "\\1" folder "${line}")
        if(NOT folder IN_LIST allowed)
            message(FATAL_ERROR "${CMAKE_CURRENT_SOURCE_DIR}/${file} has ${line}, but its library does not link to "
                "that of ${folder}/. A library may link only to those that come before it; see docs/architecture.md.")
        endif()
    endforeach()
endforeach()
file(TOUCH ${stamp})
