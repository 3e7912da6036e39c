add_subdirectory(text)
add_subdirectory(explain)
add_subdirectory(hitboxes)
add_subdirectory(view)

# The demo and the range must run where there is no checkout, so the example weapons are built in.
set(embedded "")
file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/weapons/*.json)
foreach(path ${paths})
  get_filename_component(name ${path} NAME_WE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} json)
  string(APPEND embedded "{\"${name}\", R\"json(${json})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/example_weapons.inc CONTENT "@embedded@" @ONLY)

# The three folders that make requests of their own. They are one unit, which parses gRPC's
# headers once.
salvo_library(salvo_exercise
  demo/demo.cc
  demo/example_weapons.cc
  load/barrage.cc
  load/bot_match.cc
  load/load.cc
  load/load_stream.cc
  verify/describe.cc
  verify/describe_weapon.cc
  verify/difference.cc
  verify/verify.cc)
target_include_directories(salvo_exercise PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_link_libraries(salvo_exercise PUBLIC salvo_backends salvo_rpc salvo_text)
# No time is spent in the tools' own code, and the optimiser would spend a minute on it.
target_compile_options(salvo_exercise PRIVATE $<$<CONFIG:Release>:-O1>)

add_subdirectory(web)
add_subdirectory(cli)
add_subdirectory(import)
