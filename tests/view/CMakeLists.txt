salvo_test(view_test
  SOURCES
    body_picture_test.cc
    flight_picture_test.cc
    level_picture_test.cc
    near_miss_test.cc
    shot_picture_test.cc
    view_command_test.cc
  LIBRARIES salvo_view salvo_exercise)
target_compile_definitions(view_test PRIVATE SALVO_PROGRAM="$<TARGET_FILE:salvo>")
target_compile_options(view_test PRIVATE $<$<CONFIG:Release>:-O0>)
add_dependencies(view_test salvo)
