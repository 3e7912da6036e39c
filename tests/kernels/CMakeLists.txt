include(CheckIncludeFileCXX)
check_include_file_cxx(Random123/philox.h SALVO_HAS_RANDOM123)

salvo_test(kernels_test
  SOURCES math_test.cc random_test.cc sampler_test.cc shadow_test.cc shape_test.cc voxel_path_test.cc
  LIBRARIES salvo_kernels)
if(SALVO_HAS_RANDOM123)
  target_compile_definitions(kernels_test PRIVATE SALVO_HAS_RANDOM123)
endif()
