set(protos estimate service shot weapon world)
list(TRANSFORM protos PREPEND salvo/v1/)
list(APPEND protos internal/checkpoint)
list(TRANSFORM protos APPEND .proto OUTPUT_VARIABLE proto_files)

# A library of the API's messages. `mode` is put before protoc's output folder.
function(salvo_message_library name folder mode runtime)
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM protos PREPEND ${folder}/)
  list(TRANSFORM protos APPEND .pb.cc OUTPUT_VARIABLE sources)
  list(TRANSFORM protos APPEND .pb.h OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT ${sources} ${headers}
    COMMAND protobuf::protoc --cpp_out=${mode}${folder} ${proto_files}
    DEPENDS ${proto_files}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${folder})
  target_link_libraries(${name} PUBLIC ${runtime})
endfunction()

if(SALVO_LIBRARY)
  salvo_message_library(salvo_proto_lite ${PROJECT_BINARY_DIR}/generated_lite lite:
    protobuf::libprotobuf-lite)
endif()
if(NOT SALVO_SERVICE)
  return()
endif()

set(generated ${PROJECT_BINARY_DIR}/generated)
salvo_message_library(salvo_proto ${generated} "" protobuf::libprotobuf)

set(stubs ${generated}/salvo/v1/service.grpc.pb)
add_custom_command(
  OUTPUT ${stubs}.cc ${stubs}.h
  COMMAND protobuf::protoc --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> salvo/v1/service.proto
  DEPENDS salvo/v1/service.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

set(health ${generated}/internal/health.pb)
add_custom_command(
  OUTPUT ${health}.cc ${health}.h
  COMMAND protobuf::protoc --cpp_out=${generated} internal/health.proto
  DEPENDS internal/health.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(salvo_grpc STATIC ${stubs}.cc ${health}.cc)
target_compile_options(salvo_grpc PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(salvo_grpc PUBLIC
  salvo_proto gRPC::grpc++ gRPC::grpc++_reflection absl::base absl::strings absl::synchronization)
