// Engines, servers and short ways to write requests, for the tests of the service.
#pragma once

#include <gmock/gmock.h>
#include <grpcpp/grpcpp.h>

#include "host/backends/cpu/cpu_backend.h"
#include "host/conformance/arena.h"
#include "salvo/v1/service.grpc.pb.h"
#include "service/rpc/client.h"
#include "service/rpc/server.h"
#include "tools/text/json_reader.h"
#include "tools/verify/describe.h"
#include "tools/verify/difference.h"

namespace salvo {

using testing::HasSubstr;

template <class Message>
Message from_json(const std::string& text) {
  Message message;
  read_json(text, "test", message);
  return message;
}

/// A gun that climbs two degrees a round, and a ball of radius 1.
inline const std::string kRangeSetup = R"("setup": {
  "weapons": {"gun": {"range": 100, "damage": 10, "recoil": {"top_degrees": 2, "bottom_degrees": 2,
                      "side_degrees": 2, "recovery_delay_seconds": 1, "recovery_seconds": 1}}},
  "bodies": {"ball": {"parts": [{"sphere": {"radius": 1}}]}}})";

inline std::string ball_snapshot(double time, double x) {
  return R"("snapshots": [{"time": )" + std::to_string(time) +
         R"(, "entities": [{"id": 5, "body": "ball", "pose": {"position": {"z": -10, "x": )" +
         std::to_string(x) + "}}}]}]";
}

inline std::string one_shot(const std::string& more = "") {
  return R"("shots": [{"id": 1, "weapon": "gun", "aim": {"z": -1}, )" + more + "}]";
}

inline v1::FireRequest shot_at_ball() {
  return from_json<v1::FireRequest>("{" + kRangeSetup + "," + ball_snapshot(0, 0) + "," +
                                    one_shot() + "}");
}

inline v1::PlayRequest tick_of(const std::string& fields) {
  return from_json<v1::PlayRequest>("{" + fields + "}");
}

inline SharedMesh arena_level() {
  static const auto arena = std::make_shared<const Mesh>(make_arena());
  return arena;
}

/// "CODE: message" of the RequestError that `action` throws.
template <class Action>
std::string refusal_of(Action action) {
  try {
    (void)action();
  } catch (const RequestError& error) {
    return std::to_string(static_cast<int>(error.code())) + ": " + error.what();
  }
  return "it was accepted";
}

inline std::string differences(const google::protobuf::Message& got,
                               const google::protobuf::Message& expected) {
  return first_difference(got, expected).value_or("");
}

struct LiveServer {
  explicit LiveServer(const Limits& limits = {},
                      std::unique_ptr<Backend> backend = make_cpu_backend())
      : engine(std::move(backend), limits, {.cores = 2}) {}

  Engine engine;
  Server server{engine, "127.0.0.1:0", 2};
  Client client{server.address()};
};

struct PlayStream {
  explicit PlayStream(const std::string& address, const ClientAccess& access = {})
      : stub(v1::SalvoService::NewStub(open_channel(address, access))),
        call(stub->Play(&context)) {}

  v1::PlayResponse ask(const v1::PlayRequest& request) {
    v1::PlayResponse response;
    if (!call->Write(request) || !call->Read(&response))
      throw std::runtime_error("the stream ended: " + ending().error_message());
    return response;
  }

  /// Waits for the server to end the stream.
  grpc::Status ending() {
    for (v1::PlayResponse response; call->Read(&response);) continue;
    return call->Finish();
  }

  std::unique_ptr<v1::SalvoService::Stub> stub;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PlayRequest, v1::PlayResponse>> call;
};

}  // namespace salvo
