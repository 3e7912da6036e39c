find_package(ZLIB REQUIRED)

salvo_library(salvo_store
  followed_shot.cc
  mesh_folder.cc
  open_file.cc
  playhead.cc
  record_file.cc
  recorded_shot.cc
  recorder.cc
  recording.cc
  recording_writer.cc
  replay.cc
  retention.cc
  sent_world.cc)
target_link_libraries(salvo_store PUBLIC salvo_engine salvo_files PRIVATE ZLIB::ZLIB)
# Its time goes to protobuf, zlib and the engine.
target_compile_options(salvo_store PRIVATE $<$<CONFIG:Release>:-O1>)
