# Header only. cmake/Install.cmake installs it with the kernels' headers that it includes.
add_library(salvo_predict INTERFACE)
add_library(Salvo::predict ALIAS salvo_predict)
set_target_properties(salvo_predict PROPERTIES EXPORT_NAME predict)
target_compile_features(salvo_predict INTERFACE cxx_std_20)
target_include_directories(salvo_predict INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${PROJECT_SOURCE_DIR}>")
