# The kinds of target in this tree. A folder with a CMakeLists.txt is one library, of all the sources in and under it.
# Its headers are included by their path within engine/, widgets/ or app/, and only by the libraries that link to it.

# The files with this ending in the current folder, and in those subfolders that are no libraries of their own.
function(files_of_library ending result)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.${ending})
    file(GLOB_RECURSE others RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
    list(REMOVE_ITEM others CMakeLists.txt)
    foreach(other IN LISTS others)
        cmake_path(GET other PARENT_PATH folder)
        list(FILTER files EXCLUDE REGEX "^${folder}/")
    endforeach()
    set(${result} ${files} PARENT_SCOPE)
endfunction()

# The folders whose headers these libraries offer to those that link to them.
function(folders_offered result)
    set(folders "")
    foreach(library IN LISTS ARGN)
        if(library MATCHES "^strata::")
            get_target_property(offered ${library} STRATA_FOLDERS)
            list(APPEND folders ${offered})
        endif()
    endforeach()
    set(${result} ${folders} PARENT_SCOPE)
endfunction()

# Fails the target's build if one of `files` includes a header that is neither its own nor offered by a library in ARGN.
# Sets `own_folders`.
function(check_includes target files)
    file(RELATIVE_PATH here ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    string(REGEX MATCH "^[^/]+" top ${here})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/${top})

    files_of_library(h headers)
    set(own "")
    foreach(header IN LISTS headers)
        file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/${top} ${CMAKE_CURRENT_SOURCE_DIR}/${header})
        cmake_path(GET path PARENT_PATH folder)
        list(APPEND own ${folder})
    endforeach()
    folders_offered(offered ${ARGN})
    set(allowed ${own} ${offered})
    list(REMOVE_DUPLICATES allowed)

    set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
    add_custom_command(OUTPUT ${stamp}
        COMMAND ${CMAKE_COMMAND} "-Dfiles=${files}" "-Dallowed=${allowed}" -Dstamp=${stamp} -P ${script}
        DEPENDS ${files} ${script}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMENT "Checking the includes of ${target}" VERBATIM)
    add_custom_target(${target}-includes DEPENDS ${stamp}) # On its own, so that it waits for no other library.
    add_dependencies(${target} ${target}-includes)
    set(own_folders ${own} PARENT_SCOPE)
endfunction()

# strata_library(NAME [PUBLIC library...] [PRIVATE library...] [USES library...] [EXCEPT source...])
# defines strata::NAME. It may include the headers of USES, but does not link to them. Its sources are compiled as one,
# so the names in their unnamed namespaces must differ.
function(strata_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE;USES;EXCEPT")
    files_of_library(cpp sources)
    files_of_library(h headers)
    list(REMOVE_ITEM sources ${arg_EXCEPT} "")
    add_library(strata-${name} STATIC ${sources})
    add_library(strata::${name} ALIAS strata-${name})
    target_link_libraries(strata-${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    set_target_properties(strata-${name} PROPERTIES UNITY_BUILD ${STRATA_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
    # GCC takes every included source for a header, in which an unnamed namespace would be a fault.
    target_compile_options(strata-${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    target_precompile_headers(strata-${name} REUSE_FROM ${precompiled_headers})

    check_includes(strata-${name} "${sources};${headers}" ${arg_PUBLIC} ${arg_PRIVATE} ${arg_USES})
    folders_offered(offered ${arg_PUBLIC} ${arg_USES})
    list(APPEND offered ${own_folders})
    list(REMOVE_DUPLICATES offered)
    set_target_properties(strata-${name} PROPERTIES STRATA_FOLDERS "${offered}")
endfunction()

# strata_module(NAME SOURCES file... LINKS library... [USES library...]) defines a library that core/Module.h loads at
# run time, and that is installed with the programs.
function(strata_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS;USES")
    add_library(strata-${name} MODULE ${arg_SOURCES})
    target_link_libraries(strata-${name} PRIVATE ${arg_LINKS})
    set_target_properties(strata-${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
        INSTALL_RPATH $ORIGIN)
    check_includes(strata-${name} "${arg_SOURCES}" ${arg_LINKS} ${arg_USES})
    install(TARGETS strata-${name} LIBRARY DESTINATION ${STRATA_MODULE_DIR})
endfunction()

# precompile_headers(NAME library...) compiles Precompiled.h for the targets that are defined after it in this folder
# and under it. They must link to the same libraries of Qt, and be compiled with the same options.
function(precompile_headers name)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/Empty.cpp CONTENT "")
    add_library(strata-${name}-headers OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/Empty.cpp)
    target_link_libraries(strata-${name}-headers PRIVATE fmt::fmt ${ARGN})
    target_precompile_headers(strata-${name}-headers PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
    set_target_properties(strata-${name}-headers PROPERTIES AUTOMOC OFF)
    set(precompiled_headers strata-${name}-headers PARENT_SCOPE)
endfunction()
