salvo_test(salvo_trace_test
  SOURCES
    closed_room_test.cc
    cpu_backend_test.cc
    meshes.cc
    occluder_test.cc
    search_test.cc
    shortcut_test.cc
    slide_test.cc
    sweep_test.cc
    thread_pool_test.cc
    town.cc
    bvh_test.cc
    watertight_test.cc
  LIBRARIES salvo_core salvo_cpu $<$<BOOL:${SALVO_SERVICE}>:salvo_files>)
target_compile_definitions(salvo_trace_test PRIVATE
  SALVO_READS_LEVELS=$<BOOL:${SALVO_SERVICE}> SALVO_SLOW_BUILD=$<NOT:$<CONFIG:Release>>)
# Searching all triangles takes longer than optimising it does.
target_compile_options(salvo_trace_test PRIVATE $<$<CONFIG:Release>:-O2>)
