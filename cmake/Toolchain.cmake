# Language level, warnings, output folders, and the tools that make a build faster where they are installed.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF) # moc reads only sources, and need not wait for libraries.
set(CMAKE_COMPILE_WARNING_AS_ERROR ${STRATA_WARNINGS_AS_ERRORS})

include(GNUInstallDirs)
set(STRATA_MODULE_DIR lib/strata)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${STRATA_MODULE_DIR})
# Programs find their modules beside themselves, wherever the tree is moved or installed.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${STRATA_MODULE_DIR}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake pads the path with empty entries, which make the loader search the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # Only the CPU backend gains from -O3, and it asks for that itself.
    string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
    # Designated initializers leave members out on purpose.
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict) # GCC 12 reports overlaps inside std::string that cannot happen.
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    add_compile_options(-Wno-dangling-reference) # It takes any reference from a call with a temporary for one into it.
endif()

if(STRATA_SANITIZERS)
    add_compile_options(-fsanitize=${STRATA_SANITIZERS} -fno-sanitize-recover=all -gline-tables-only -w)
    add_link_options(-fsanitize=${STRATA_SANITIZERS})
endif()

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
        CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
    # These let it cache what uses precompiled headers.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess> $<$<CXX_COMPILER_ID:Clang>:-Xclang=-fno-pch-timestamp>)
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold HAVE_MOLD)
if(HAVE_MOLD)
    add_link_options(-fuse-ld=mold)
endif()
