# Only its headers are used, so a cross build needs no library for the target.
find_path(SALVO_HIGHWAY_HEADERS hwy/highway.h REQUIRED)

salvo_library(salvo_cpu cpu_executor.cc cpu_backend.cc scalar_worker.cc worker_kind.cc)
target_link_libraries(salvo_cpu PUBLIC salvo_pipeline)

# The SIMD worker, for one instruction set. It is optimised in every kind of build: a function that
# the compiler writes itself, such as a constructor, carries no tag, and must be inlined so that the
# linker cannot hand this copy to a processor without the set.
function(salvo_simd_worker set)
  add_library(salvo_cpu_${set} OBJECT simd/worker.cc)
  target_link_libraries(salvo_cpu_${set} PRIVATE salvo_kernels salvo_flags)
  target_include_directories(salvo_cpu_${set} SYSTEM PRIVATE ${SALVO_HIGHWAY_HEADERS})
  target_compile_definitions(salvo_cpu_${set} PRIVATE
    SALVO_INSTRUCTION_SET="${set}" SALVO_SIMD=${set} HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES
    NDEBUG)
  # Without traps the compiler may compute both sides of a choice in lanes. No value changes.
  target_compile_options(salvo_cpu_${set} PRIVATE -O2 -fno-trapping-math ${ARGN})
  if(SALVO_SANITIZE)
    # These checks take the address of every temporary vector, and minutes to compile.
    target_compile_options(salvo_cpu_${set} PRIVATE -fno-sanitize-address-use-after-scope
      -fno-sanitize=alignment,null,object-size,pointer-overflow)
  endif()
  target_sources(salvo_cpu PRIVATE $<TARGET_OBJECTS:salvo_cpu_${set}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  salvo_simd_worker(avx2 -march=x86-64-v3)
  # It has the same source and as many lanes, and under a sanitizer it takes minutes to compile.
  if(NOT SALVO_SANITIZE)
    salvo_simd_worker(avx512 -march=x86-64-v4)
    target_compile_definitions(salvo_cpu PRIVATE SALVO_HAS_AVX512)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway asks for the cryptography extension, but we use none of its instructions.
  salvo_simd_worker(neon -march=armv8-a+crypto)
endif()
