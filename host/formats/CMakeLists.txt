find_package(absl REQUIRED)
find_package(draco REQUIRED)
find_package(fmt REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

salvo_library(salvo_files
  csv_reader.cc
  gltf/accessor.cc
  gltf/compression.cc
  gltf/document.cc
  gltf/primitive.cc
  gltf/scene.cc
  gltf/transform.cc
  gltf/value.cc
  level_file.cc
  number_table.cc
  obj_file.cc
  polygon.cc
  table_layout.cc
  text_file.cc
  tokens.cc)
target_include_directories(salvo_files SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(salvo_files
  PUBLIC salvo_kernels
  PRIVATE
    absl::strings draco::draco fmt::fmt meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
