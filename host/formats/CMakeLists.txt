find_package(absl REQUIRED)
find_package(draco REQUIRED)
find_package(fmt REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Qhull CONFIG REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

salvo_library(salvo_files
  collision_mesh.cc
  collision_names.cc
  convex_hull.cc
  csv_reader.cc
  gltf/accessor.cc
  gltf/compression.cc
  gltf/deform.cc
  gltf/document.cc
  gltf/node_tree.cc
  gltf/physics.cc
  gltf/primitive.cc
  gltf/scene.cc
  gltf/transform.cc
  gltf/value.cc
  level_file.cc
  number_table.cc
  obj_file.cc
  obj_writer.cc
  polygon.cc
  selection.cc
  table_layout.cc
  text_file.cc
  tokens.cc)
target_include_directories(salvo_files SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(salvo_files
  PUBLIC salvo_kernels
  PRIVATE
    absl::strings draco::draco fmt::fmt meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json
    Qhull::qhull_r)
