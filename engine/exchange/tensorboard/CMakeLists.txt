find_package(Protobuf REQUIRED GLOBAL)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/Events.pb.cc ${generated}/Events.pb.h
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
    COMMAND protobuf::protoc --cpp_out=${generated} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} Events.proto
    DEPENDS Events.proto)

strata_library(tensorboard PRIVATE strata::core protobuf::libprotobuf-lite)
target_sources(strata-tensorboard PRIVATE ${generated}/Events.pb.cc)
set_source_files_properties(${generated}/Events.pb.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(strata-tensorboard SYSTEM PRIVATE ${generated})
