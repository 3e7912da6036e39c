# Only the library and its headers are looked for among the tools, so that nothing else of theirs
# comes before the system's.
set(SALVO_EMBREE_PREFIX ${PROJECT_SOURCE_DIR}/.tools/env CACHE PATH "Where Embree 4 and Jolt are installed")
find_library(SALVO_EMBREE_LIBRARY embree4 HINTS ${SALVO_EMBREE_PREFIX}/lib)
find_path(SALVO_EMBREE_INCLUDE embree4/rtcore.h HINTS ${SALVO_EMBREE_PREFIX}/include)
find_package(Jolt CONFIG QUIET PATHS ${SALVO_EMBREE_PREFIX} NO_DEFAULT_PATH)
if(NOT SALVO_CPU OR NOT SALVO_EMBREE_LIBRARY OR NOT SALVO_EMBREE_INCLUDE OR NOT Jolt_FOUND)
  return()
endif()

# conda-forge's Jolt is a Distribution build, and aborts under the headers of any other kind.
get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
list(FILTER jolt_definitions INCLUDE REGEX "^JPH_[A-Z0-9_]+$")
list(REMOVE_ITEM jolt_definitions JPH_DISABLE_CUSTOM_ALLOCATOR)
set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${jolt_definitions};NDEBUG")
# It is a library of its own, so that Jolt's instruction sets reach nothing else.
add_library(salvo_jolt_peer STATIC jolt_peer.cc)
target_link_libraries(salvo_jolt_peer PRIVATE salvo_bench_levels Jolt::Jolt)

add_executable(salvo_ray_bench
  build_report.cc crowd.cc embree_peer.cc main.cc plain_sweep.cc ray_report.cc shot_report.cc
  sweep_report.cc)
set_target_properties(salvo_ray_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(salvo_ray_bench SYSTEM PRIVATE ${SALVO_EMBREE_INCLUDE})
target_link_libraries(salvo_ray_bench PRIVATE
  salvo_bench_levels salvo_cpu salvo_files salvo_jolt_peer ${SALVO_EMBREE_LIBRARY})
# conda-forge's Embree needs its own newer C++ library, which is found beside it at run time.
target_link_options(salvo_ray_bench PRIVATE LINKER:--allow-shlib-undefined)
