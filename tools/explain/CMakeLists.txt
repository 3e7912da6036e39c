salvo_library(salvo_explain
  explain_cover.cc
  explain_flight.cc
  explain_ray.cc
  explain_shot.cc
  flight_account.cc
  posed_parts.cc
  shot_account.cc
  wording.cc)
target_link_libraries(salvo_explain PUBLIC salvo_store)
target_compile_options(salvo_explain PRIVATE $<$<CONFIG:Release>:-O1>)
