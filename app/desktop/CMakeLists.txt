set(CMAKE_AUTOMOC ON)

set(precompiled_headers strata-widgets-headers)
strata_library(desktop
    PUBLIC strata::common strata::compute
    PRIVATE strata::compare strata::dataset strata::editor strata::inspect strata::monitor strata::onnx strata::predict
        strata::queue strata::report strata::tensorboard strata::viewer
    EXCEPT main.cpp)

add_executable(strata main.cpp)
target_link_libraries(strata PRIVATE strata::desktop)
target_compile_definitions(strata PRIVATE STRATA_VERSION="${PROJECT_VERSION}")

# Help finds the manual beside the program, in the build folder as in an installation.
set(manual ${PROJECT_BINARY_DIR}/share/doc/strata)
file(MAKE_DIRECTORY ${manual})
foreach(part CHANGELOG.md README.md docs)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${manual}/${part} SYMBOLIC)
endforeach()
