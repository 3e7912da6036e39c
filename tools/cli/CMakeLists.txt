find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

add_executable(salvo
  command_line.cc
  convert_command.cc
  estimate_calls.cc
  exercise_commands.cc
  file_commands.cc
  flag_sources.cc
  hitboxes_command.cc
  imported_level.cc
  level_flags.cc
  main.cc
  page_commands.cc
  placement.cc
  replay_command.cc
  serve_command.cc)
set_target_properties(salvo PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(salvo PRIVATE
  salvo_exercise salvo_explain salvo_files salvo_hitboxes salvo_ops salvo_web
  CLI11::CLI11 spdlog::spdlog)
if(TARGET salvo_view)
  target_sources(salvo PRIVATE view_command.cc)
  target_link_libraries(salvo PRIVATE salvo_view)
else()
  target_sources(salvo PRIVATE no_view_command.cc)
endif()
target_compile_options(salvo PRIVATE $<$<CONFIG:Release>:-O1>)
