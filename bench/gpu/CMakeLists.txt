if(NOT SALVO_CUDA)
  return()
endif()

add_executable(gpu_bench baseline_kernel.cu contenders.cc main.cc reports.cc tiled_arena.cc
  whole_work.cc)
target_link_libraries(gpu_bench PRIVATE salvo_bench_levels salvo_device salvo_dispatch CUDA::cudart)
set_target_properties(gpu_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(SALVO_CPU)
  target_link_libraries(gpu_bench PRIVATE salvo_cpu)
  target_compile_definitions(gpu_bench PRIVATE SALVO_CPU_BACKEND)
endif()
