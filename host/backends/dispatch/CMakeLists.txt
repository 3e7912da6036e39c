salvo_library(salvo_dispatch audited_backend.cc auto_backend.cc gpu_pool.cc)
target_link_libraries(salvo_dispatch PUBLIC salvo_core)

if(SALVO_CPU)
  salvo_library(salvo_backends select_backend.cc)
  target_link_libraries(salvo_backends PUBLIC salvo_dispatch salvo_cpu salvo_device)
endif()
