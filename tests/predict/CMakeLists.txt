# Without Salvo's own flags, as a game would build it.
add_executable(check_vectors check_vectors.cc)
target_link_libraries(check_vectors PRIVATE Salvo::predict)
add_test(NAME Predict.GivesTheServersBits COMMAND check_vectors ${PROJECT_SOURCE_DIR}/predict/vectors.txt)
