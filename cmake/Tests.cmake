# The kinds of target under tests/.

# strata_tool(NAME SOURCES file... LINKS library...) defines a program in test-bin/.
function(strata_tool name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LINKS})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
endfunction()

# strata_tests(NAME SOURCES file... LINKS library...) defines a program that holds the Qt Test of each *Test.cpp among
# its sources, and runs the one that its first argument names. CTest runs each in a process of its own.
function(strata_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    strata_tool(${name} SOURCES ${arg_SOURCES} ${PROJECT_SOURCE_DIR}/tests/support/Main.cpp
        LINKS strata-test-support ${arg_LINKS})
    set_target_properties(${name} PROPERTIES AUTOMOC ON POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${name} PRIVATE -fPIC) # As the precompiled headers are.
    target_precompile_headers(${name} REUSE_FROM ${precompiled_headers})

    list(FILTER arg_SOURCES INCLUDE REGEX "Test\\.cpp$")
    foreach(source IN LISTS arg_SOURCES)
        cmake_path(GET source STEM test)
        add_test(NAME ${test} COMMAND ${name} ${test})
        set_tests_properties(${test} PROPERTIES LABELS ${name} TIMEOUT 600
            ENVIRONMENT "QT_QPA_PLATFORM=offscreen;HF_HUB_OFFLINE=1;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
    endforeach()
endfunction()

# strata_benchmark(NAME LINKS library...) defines the program in NAME.cpp, which is built only when it, or the target
# "benchmarks", is asked for.
add_custom_target(benchmarks)
function(strata_benchmark name)
    strata_tool(${name} SOURCES ${name}.cpp ${ARGN} strata-test-support)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench-bin)
    target_compile_options(${name} PRIVATE -O2)
    add_dependencies(benchmarks ${name})
endfunction()
