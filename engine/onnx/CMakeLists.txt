add_library(strata-onnx INTERFACE)
add_library(strata::onnx ALIAS strata-onnx)
