strata_library(onnx PUBLIC strata::exchange PRIVATE strata::formats EXCEPT file/Protobuf.cpp)

# ONNX's own CMake package would make every library of ONNX a requirement. Only its messages are needed.
find_package(Protobuf REQUIRED)
find_library(ONNX_PROTO_LIBRARY onnx_proto REQUIRED)
strata_module(protobuf SOURCES file/Protobuf.cpp USES strata::onnx
    LINKS strata::core ${ONNX_PROTO_LIBRARY} protobuf::libprotobuf)
target_compile_definitions(strata-protobuf PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx STRATA_VERSION="${PROJECT_VERSION}")
add_dependencies(strata-onnx strata-protobuf)
