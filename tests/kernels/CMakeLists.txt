find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

salvo_test(kernels_test
  SOURCES math_test.cc random_test.cc sampler_test.cc shadow_test.cc shape_test.cc voxel_path_test.cc
  LIBRARIES salvo_kernels)
target_include_directories(kernels_test SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
