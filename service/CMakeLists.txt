find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED)
find_path(SALVO_XXHASH_HEADERS xxhash.h REQUIRED)

set(engine_sources
  engine/attachments.cc
  engine/calls.cc
  engine/cast_columns.cc
  engine/checkpoint.cc
  engine/engine.cc
  engine/estimate_call.cc
  engine/field.cc
  engine/flight_codec.cc
  engine/kept_flights.cc
  engine/match.cc
  engine/mesh_store.cc
  engine/near_names.cc
  engine/read_setup.cc
  engine/read_shot.cc
  engine/read_snapshots.cc
  engine/read_weapon.cc
  engine/recoil_memory.cc
  engine/setup_warnings.cc
  engine/write_result.cc)
list(TRANSFORM engine_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)

# The engine is built over both kinds of message, so it must use no reflection and no gRPC.
function(salvo_engine_library name messages)
  salvo_library(${name} ${engine_sources})
  target_link_libraries(${name} PUBLIC salvo_core ${messages} fmt::fmt PRIVATE OpenSSL::Crypto)
  target_include_directories(${name} SYSTEM PRIVATE ${SALVO_XXHASH_HEADERS})
  target_compile_options(${name} PRIVATE -fopenmp-simd)
  target_compile_definitions(${name} PUBLIC SALVO_VERSION="${PROJECT_VERSION}")
endfunction()

if(SALVO_LIBRARY)
  add_subdirectory(c)
endif()
if(NOT SALVO_SERVICE)
  return()
endif()

salvo_engine_library(salvo_engine salvo_proto)
add_subdirectory(recording)
add_subdirectory(rpc)
add_subdirectory(ops)
