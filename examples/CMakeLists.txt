salvo_library(salvo_game_loop game_loop/duel.cc game_loop/match_link.cc game_loop/play_stream.cc)
target_link_libraries(salvo_game_loop PUBLIC salvo_grpc)

add_executable(game_loop game_loop/main.cc)
target_link_libraries(game_loop PRIVATE salvo_game_loop)
foreach(target salvo_game_loop game_loop)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
endforeach()
