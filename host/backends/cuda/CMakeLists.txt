salvo_library(salvo_device
  compact_builder.cc
  cuda_backend.cc
  device_backend.cc
  fire_run.cc
  memory.cc
  query_runs.cc
  residents.cc
  scene_packer.cc)
target_link_libraries(salvo_device PUBLIC salvo_pipeline)

if(SALVO_CUDA)
  target_sources(salvo_device PRIVATE cuda_device.cc)
  target_link_libraries(salvo_device PRIVATE salvo_cuda)
else()
  target_sources(salvo_device PRIVATE no_cuda_device.cc)
endif()
