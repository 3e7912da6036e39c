find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)

salvo_test(files_test
  SOURCES
    gltf_compression_test.cc
    gltf_deform_test.cc
    gltf_file_test.cc
    hitboxes_test.cc
    json_reader_test.cc
    level_commands_test.cc
    number_table_test.cc
    obj_file_test.cc
    selection_test.cc
    text_file_test.cc
  LIBRARIES salvo_files salvo_hitboxes salvo_text draco::draco meshoptimizer::meshoptimizer)
target_compile_definitions(files_test PRIVATE
  SALVO_PROGRAM="$<TARGET_FILE:salvo>" SALVO_HAS_IMPORT=$<TARGET_EXISTS:salvo-import>)
add_dependencies(files_test salvo)
