if(NOT STB_INCLUDE_DIR)
  message(STATUS "No stb headers: building without salvo view")
  return()
endif()

salvo_library(salvo_view
  body_picture.cc
  canvas.cc
  flight_caption.cc
  flight_picture.cc
  layer.cc
  level_picture.cc
  overlay.cc
  palette.cc
  render.cc
  shading.cc
  shot_caption.cc
  shot_marks.cc
  shot_panels.cc
  shot_picture.cc)
target_include_directories(salvo_view SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_link_libraries(salvo_view PUBLIC salvo_explain)
target_compile_options(salvo_view PRIVATE $<$<CONFIG:Release>:-O1>)
