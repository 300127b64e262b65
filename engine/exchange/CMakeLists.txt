find_package(ZLIB REQUIRED)

strata_library(exchange PUBLIC strata::experiment PRIVATE ZLIB::ZLIB)

add_subdirectory(hub)
add_subdirectory(onnx)
add_subdirectory(tensorboard)
