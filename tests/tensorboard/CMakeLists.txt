strata_test(TensorBoardTest LINKS strata::tensorboard)

# For compare_tensorboard.py.
add_executable(list-scalars ListScalars.cpp)
target_link_libraries(list-scalars PRIVATE strata::tensorboard)
set_target_properties(list-scalars PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
