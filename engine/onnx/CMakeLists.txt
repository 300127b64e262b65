strata_library(onnx
    SOURCES
        Export.cpp Import.cpp InputScale.cpp LstmWeights.cpp OwnFile.cpp
        file/Array.cpp file/File.cpp
        tracing/Arithmetic.cpp tracing/Axes.cpp tracing/Folding.cpp tracing/Inputs.cpp tracing/Layers.cpp
        tracing/Rearranging.cpp tracing/Stack.cpp tracing/Steps.cpp tracing/Tracer.cpp tracing/View.cpp
        tracing/Windows.cpp
    PUBLIC strata::exchange strata::model
    PRIVATE strata::data)

# ONNX's own CMake package would make every library of ONNX a requirement. Only its messages are needed.
find_package(Protobuf REQUIRED)
find_library(ONNX_PROTO_LIBRARY onnx_proto REQUIRED)
strata_module(protobuf SOURCES file/Protobuf.cpp LINKS strata::core ${ONNX_PROTO_LIBRARY} protobuf::libprotobuf)
target_compile_definitions(strata-protobuf PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx STRATA_VERSION="${PROJECT_VERSION}")
add_dependencies(strata-onnx strata-protobuf)
