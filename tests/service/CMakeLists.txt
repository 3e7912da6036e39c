salvo_test(service_test
  SOURCES
    checkpoint_test.cc
    command_line_test.cc
    engine_test.cc
    flights_test.cc
    game_loop_test.cc
    heavy_work_test.cc
    match_test.cc
    mixed_matches_test.cc
    riders_test.cc
    server_test.cc
    tick_casts_test.cc
    verify_test.cc
    view_blend_test.cc
    warnings_test.cc
  LIBRARIES salvo_exercise salvo_game_loop)
target_compile_definitions(service_test PRIVATE SALVO_PROGRAM="$<TARGET_FILE:salvo>")
target_compile_options(service_test PRIVATE $<$<CONFIG:Release>:-O0>)
if(NOT SALVO_SANITIZE STREQUAL thread) # That build's tests do not run the program.
  add_dependencies(service_test salvo)
endif()
