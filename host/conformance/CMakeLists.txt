# With the reference backend, this is all that needs only the standard library.
salvo_library(salvo_core arena.cc conformance_run.cc conformance_scene.cc conformance_setup.cc)
target_link_libraries(salvo_core PUBLIC salvo_reference salvo_schedule)
