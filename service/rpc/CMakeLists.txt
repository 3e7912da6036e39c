salvo_library(salvo_rpc
  access.cc
  client.cc
  health.cc
  health_service.cc
  listener.cc
  memory_budget.cc
  play_handler.cc
  memory_estimate.cc
  server.cc
  tcp_port.cc
  wire.cc)
target_link_libraries(salvo_rpc PUBLIC salvo_engine salvo_grpc PRIVATE OpenSSL::Crypto)
