salvo_library(salvo_schedule
  batcher.cc burst.cc estimate_work.cc fire_work.cc flight_work.cc follow_up_work.cc job.cc query_work.cc sight_memory.cc
  staleness.cc)
target_link_libraries(salvo_schedule PUBLIC salvo_pipeline)
