add_executable(salvo_service_bench
  cast_throughput.cc child_process.cc large_worlds.cc live_matches.cc long_recording.cc main.cc)
set_target_properties(salvo_service_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(salvo_service_bench PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_libraries(salvo_service_bench PRIVATE salvo_exercise salvo_files salvo_store)
add_dependencies(salvo_service_bench salvo)
