add_subdirectory(reference)
add_subdirectory(cuda)
if(SALVO_CPU)
  add_subdirectory(cpu)

  add_executable(salvo_digest digest_main.cc)
  target_link_libraries(salvo_digest PRIVATE salvo_core salvo_cpu)
endif()
add_subdirectory(dispatch)
