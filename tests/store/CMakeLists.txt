salvo_test(store_test
  SOURCES
    mesh_folder_test.cc
    recorded_flight_test.cc
    recorded_shot_test.cc
    recorder_test.cc
    replay_command_test.cc
  LIBRARIES salvo_exercise salvo_explain)
target_compile_definitions(store_test PRIVATE SALVO_PROGRAM="$<TARGET_FILE:salvo>")
target_compile_options(store_test PRIVATE $<$<CONFIG:Release>:-O0>)
if(NOT SALVO_SANITIZE STREQUAL thread) # That build's tests do not run the program.
  add_dependencies(store_test salvo)
endif()
