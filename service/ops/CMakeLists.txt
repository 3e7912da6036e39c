find_package(nlohmann_json REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(spdlog REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

salvo_library(salvo_ops
  config_file.cc
  credential_files.cc
  credential_watcher.cc
  library_logs.cc
  log.cc
  metrics_port.cc
  monitor.cc)
target_include_directories(salvo_ops SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_compile_options(salvo_ops PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(salvo_ops
  PUBLIC salvo_backends salvo_files salvo_rpc prometheus-cpp::pull
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::SSL spdlog::spdlog
    $<TARGET_NAME_IF_EXISTS:absl::log_initialize> $<TARGET_NAME_IF_EXISTS:absl::log_sink_registry>)
