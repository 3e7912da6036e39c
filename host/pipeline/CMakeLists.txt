salvo_library(salvo_pipeline
  arena.cc
  assist_driver.cc
  blast_driver.cc
  cast_driver.cc
  executor.cc
  fire_driver.cc
  flight_driver.cc
  sight_driver.cc
  wavefront.cc)
target_link_libraries(salvo_pipeline PUBLIC salvo_budget salvo_scene salvo_threads)
