salvo_test(web_test
  SOURCES
    firing_range_test.cc
    page_server_test.cc
    recorded_match_test.cc
    referee_test.cc
    weapon_file_test.cc
  LIBRARIES salvo_web)
target_compile_options(web_test PRIVATE $<$<CONFIG:Release>:-O0>)
