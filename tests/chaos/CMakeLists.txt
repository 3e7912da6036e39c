# The program of scripts/chaos-check.
add_executable(chaos_check EXCLUDE_FROM_ALL chaos_check.cc ../ops/served.cc)
target_link_libraries(chaos_check PRIVATE salvo_exercise GTest::gmock GTest::gtest_main)
target_compile_definitions(chaos_check PRIVATE SALVO_PROGRAM="$<TARGET_FILE:salvo>")
target_compile_options(chaos_check PRIVATE $<$<CONFIG:Release>:-Og>)
set_target_properties(chaos_check PROPERTIES UNITY_BUILD ON)
add_dependencies(chaos_check salvo)
