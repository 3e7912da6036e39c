option(SALVO_FUZZ "Build salvo_fuzz (needs clang; see the fuzz preset)" OFF)
if(NOT SALVO_FUZZ)
  return()
endif()

# All of the server that reads a request's bytes before protobuf does.
salvo_library(salvo_fuzzed_wire ../../service/rpc/memory_estimate.cc)
target_link_libraries(salvo_fuzzed_wire PUBLIC salvo_engine gRPC::grpc++)

# One program for all targets, since building takes longer than a short run.
add_executable(salvo_fuzz
  calls_target.cc
  checkpoint_target.cc
  flight_target.cc
  harness.cc
  main.cc
  mutate_message.cc
  reader_targets.cc
  seed_calls.cc
  stored_targets.cc
  ../../tools/verify/describe.cc
  ../../tools/verify/describe_weapon.cc
  ../../tools/verify/difference.cc
  ../../tools/watch/recorded_match.cc
  ../../tools/watch/referee.cc
  ../../tools/watch/shot_logger.cc)
set_target_properties(salvo_fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(salvo_fuzz PRIVATE
  salvo_cpu salvo_fuzzed_wire salvo_explain salvo_hitboxes salvo_text)
target_link_options(salvo_fuzz PRIVATE -fsanitize=fuzzer LINKER:--wrap=fopen)
target_compile_definitions(salvo_fuzz PRIVATE SALVO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Only the product's own code guides the search.
foreach(target salvo_fuzz salvo_proto)
  target_compile_options(${target} PRIVATE -O0 -fno-sanitize=fuzzer-no-link,undefined)
endforeach()
target_compile_options(salvo_text PRIVATE -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/ignored.txt)
# A loop with sanitizers in it cannot be vectorized as its pragma asks.
target_compile_options(salvo_engine PRIVATE -Wno-pass-failed)
