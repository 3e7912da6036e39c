salvo_library(salvo_rpc
  access.cc
  client.cc
  connections.cc
  health.cc
  health_service.cc
  listener.cc
  memory_estimate.cc
  memory_watch.cc
  play_handler.cc
  server.cc
  tcp_port.cc
  wire.cc)
target_link_libraries(salvo_rpc PUBLIC salvo_engine salvo_grpc PRIVATE OpenSSL::Crypto)
