find_package(fmt REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

salvo_library(salvo_text json_reader.cc json_scalar.cc message_builder.cc progress.cc suggestion.cc)
target_include_directories(salvo_text SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(salvo_text PUBLIC protobuf::libprotobuf salvo_files PRIVATE fmt::fmt)
