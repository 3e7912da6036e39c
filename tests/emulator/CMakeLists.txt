find_package(PkgConfig REQUIRED)
pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET libzstd liblz4)

add_library(ptx_emulator SHARED
  instructions/collective.cc
  instructions/comparison.cc
  instructions/floating.cc
  instructions/integer.cc
  instructions/library.cc
  instructions/load_store.cc
  instructions/word_bits.cc
  machine/execute.cc
  machine/memory.cc
  machine/opcode.cc
  machine/warp.cc
  output.cc
  ptx/compile.cc
  ptx/fatbin.cc
  ptx/module.cc
  ptx/reconvergence.cc
  ptx/tokens.cc
  runtime/device.cc
  runtime/launch_calls.cc
  runtime/memory_calls.cc
  runtime/queues.cc
  runtime/stream_calls.cc
  runtime/symbols.cc
  settings.cc)
target_link_libraries(ptx_emulator PRIVATE salvo_flags PkgConfig::COMPRESSION Threads::Threads)
target_include_directories(ptx_emulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# It is never installed, so it may use all of this CPU. PTX names a rounding mode for each operation.
target_compile_options(ptx_emulator PRIVATE
  -O2 -frounding-math -fno-semantic-interposition $<$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>:-march=native>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map)
target_link_options(ptx_emulator PRIVATE LINKER:--version-script=${exports},-z,defs)
# It has the real runtime's name, so it is kept in a folder that only `run` puts on the search path.
set_target_properties(ptx_emulator PROPERTIES
  OUTPUT_NAME cudart
  SOVERSION 13
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib
  LINK_DEPENDS ${exports}
  CXX_VISIBILITY_PRESET default
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(selftest)
