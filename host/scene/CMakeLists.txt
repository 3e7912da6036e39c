salvo_library(salvo_scene
  body.cc entity.cc entity_set.cc entity_summary.cc history.cc interval.cc mesh.cc patches.cc
  scene.cc setup.cc still_set.cc)
target_link_libraries(salvo_scene PUBLIC salvo_tree)
