find_package(OpenSSL REQUIRED)

salvo_test(ops_test
  SOURCES
    access_test.cc
    certificates.cc
    estimate_command_test.cc
    isolation_test.cc
    limits_test.cc
    memory_test.cc
    operating_test.cc
    served.cc
    settings_test.cc
  LIBRARIES salvo_exercise OpenSSL::Crypto)
target_compile_definitions(ops_test PRIVATE SALVO_PROGRAM="$<TARGET_FILE:salvo>")
target_compile_options(ops_test PRIVATE $<$<CONFIG:Release>:-O0>)
add_dependencies(ops_test salvo)
