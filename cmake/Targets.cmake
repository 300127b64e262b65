# The kinds of target in this tree. A folder is one library, and its headers are included as "folder/Name.h".

# strata_library(NAME SOURCES file... [PUBLIC library...] [PRIVATE library...]) defines strata::NAME.
function(strata_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
    add_library(strata-${name} STATIC ${arg_SOURCES})
    add_library(strata::${name} ALIAS strata-${name})
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH parent)
    target_include_directories(strata-${name} PUBLIC ${parent})
    target_link_libraries(strata-${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# strata_module(NAME SOURCES file... LINKS library...) defines a library that core/Module.h loads at run time.
# It is installed with the programs.
function(strata_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    add_library(strata-${name} MODULE ${arg_SOURCES})
    target_link_libraries(strata-${name} PRIVATE ${arg_LINKS})
    set_target_properties(strata-${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
        INSTALL_RPATH $ORIGIN)
    install(TARGETS strata-${name} LIBRARY DESTINATION ${STRATA_MODULE_DIR})
endfunction()

# strata_test(NAME [SOURCES file...] LINKS library...) builds the Qt Test in NAME.cpp and registers it with CTest.
function(strata_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    add_executable(${name} ${name}.cpp ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE strata::support ${arg_LINKS})
    set_target_properties(${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
    # Optimising a list of checks takes longer than running it. Put what must be fast in SOURCES.
    set_source_files_properties(${name}.cpp PROPERTIES COMPILE_OPTIONS -O0)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 600)
endfunction()

# strata_benchmark(NAME LINKS library...) builds the program in NAME.cpp. CTest never runs it.
function(strata_benchmark name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINKS")
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE strata::support ${arg_LINKS})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-bin)
endfunction()
