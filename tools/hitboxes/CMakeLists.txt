find_package(fmt REQUIRED)

salvo_library(salvo_hitboxes
  bone_names.cc capsule_fit.cc character.cc hitbox_file.cc main_bones.cc)
target_link_libraries(salvo_hitboxes PUBLIC salvo_engine salvo_text PRIVATE fmt::fmt)
