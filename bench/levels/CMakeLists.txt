salvo_library(salvo_bench_levels level.cc valley.cc workloads.cc)
target_link_libraries(salvo_bench_levels PUBLIC salvo_core)
if(SALVO_SERVICE)
  target_link_libraries(salvo_bench_levels PRIVATE salvo_files)
  target_compile_definitions(salvo_bench_levels PRIVATE SALVO_LEVEL_FILES)

  add_executable(salvo_bench_level main.cc)
  target_link_libraries(salvo_bench_level PRIVATE salvo_bench_levels)
endif()
