salvo_library(salvo_backends audited_backend.cc auto_backend.cc gpu_pool.cc select_backend.cc)
target_link_libraries(salvo_backends PUBLIC salvo_core salvo_cpu salvo_device)
