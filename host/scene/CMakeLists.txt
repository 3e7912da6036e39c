salvo_library(salvo_scene
  body.cc entity.cc entity_set.cc history.cc interval.cc mesh.cc scene.cc setup.cc)
target_link_libraries(salvo_scene PUBLIC salvo_tree)
