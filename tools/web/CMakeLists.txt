find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(absl REQUIRED)
# Debian builds httplib as a library. Elsewhere it is one header.
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib IMPORTED_TARGET cpp-httplib)
if(httplib_FOUND)
  set(httplib PkgConfig::httplib)
else()
  find_path(SALVO_HTTPLIB_HEADER httplib.h REQUIRED)
  include_directories(SYSTEM ${SALVO_HTTPLIB_HEADER})
endif()

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded)
configure_file(page/index.html ${embedded}/index.html COPYONLY)
add_custom_command(
  OUTPUT ${embedded}/weapon.binpb
  COMMAND protobuf::protoc --include_source_info --descriptor_set_out=${embedded}/weapon.binpb
          salvo/v1/weapon.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/proto/salvo/v1/weapon.proto
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/proto)

find_program(SALVO_ESBUILD esbuild)
find_path(SALVO_THREE build/three.module.js PATHS /usr/share/javascript/three)
find_path(SALVO_CHART chart.mjs PATHS /usr/share/javascript/chart.js)
if(SALVO_ESBUILD AND SALVO_THREE AND SALVO_CHART)
  file(GLOB_RECURSE page_files CONFIGURE_DEPENDS page/*.ts page/*.css)
  add_custom_command(
    OUTPUT ${embedded}/main.js ${embedded}/main.css
    COMMAND ${SALVO_ESBUILD} main.ts main.css --bundle --minify --target=es2020 --log-level=warning
            --legal-comments=eof --outdir=${embedded}
            --alias:three=${SALVO_THREE}/build/three.module.js
            --alias:three-orbit-controls=${SALVO_THREE}/examples/jsm/controls/OrbitControls.js
            --alias:chart.js=${SALVO_CHART}/chart.mjs
    DEPENDS ${page_files}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/page)
else()
  message(STATUS "No esbuild, three.js or Chart.js: salvo range and salvo watch will have no page")
  file(CONFIGURE OUTPUT ${embedded}/main.js CONTENT "")
  file(CONFIGURE OUTPUT ${embedded}/main.css CONTENT "")
endif()

# Apart from the rest, so that a change to the page compiles nothing else.
add_library(salvo_embedded STATIC embedded.cc)
target_link_libraries(salvo_embedded PRIVATE salvo_flags)
target_compile_definitions(salvo_embedded PRIVATE SALVO_EMBEDDED_FOLDER="${embedded}")
set_source_files_properties(embedded.cc PROPERTIES OBJECT_DEPENDS
  "${embedded}/index.html;${embedded}/main.js;${embedded}/main.css;${embedded}/weapon.binpb")

# The three folders are one unit, which parses the engine's and JSON's headers once.
salvo_library(salvo_web
  json.cc
  page_server.cc
  scene_json.cc
  ../range/dummies.cc
  ../range/field_guide.cc
  ../range/firing_range.cc
  ../range/json_document.cc
  ../range/message_edit.cc
  ../range/range_curves.cc
  ../range/range_shots.cc
  ../range/weapon_file.cc
  ../watch/match_tables.cc
  ../watch/match_viewer.cc
  ../watch/recorded_match.cc
  ../watch/referee.cc
  ../watch/shot_logger.cc
  ../watch/shot_verdict.cc)
target_link_libraries(salvo_web
  PUBLIC salvo_exercise salvo_explain nlohmann_json::nlohmann_json ${httplib}
  PRIVATE salvo_embedded absl::strings OpenSSL::Crypto)
target_compile_options(salvo_web PRIVATE $<$<CONFIG:Release>:-O1>)
