salvo_library(salvo_device
  compact_builder.cc
  cuda_backend.cc
  device_backend.cc
  device_executor.cc
  device_heap.cc
  lazy_free_device.cc
  resident_mesh.cc
  scene_packer.cc
  upload.cc)
target_link_libraries(salvo_device PUBLIC salvo_pipeline)

if(SALVO_CUDA)
  target_sources(salvo_device PRIVATE cuda_device.cc)
  target_link_libraries(salvo_device PRIVATE salvo_cuda)
else()
  target_sources(salvo_device PRIVATE no_cuda_device.cc)
endif()
