salvo_test(device_tests
  SOURCES host_device.cc overflow_test.cc pipeline_test.cc resources_test.cc trace_test.cc
  LIBRARIES salvo_core salvo_device $<$<BOOL:${SALVO_CPU}>:salvo_cpu>)
target_compile_definitions(device_tests PRIVATE SALVO_CPU_BACKEND=$<BOOL:${SALVO_CPU}>)
