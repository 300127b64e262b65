add_subdirectory(store)
add_subdirectory(start)
add_subdirectory(loop)

strata_library(runs PUBLIC strata::run-loop PRIVATE strata::onnx)
