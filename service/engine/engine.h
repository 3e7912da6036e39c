// Requests in, responses out. It knows nothing of gRPC, and any number of threads may call it.
#pragma once

#include "host/schedule/batcher.h"
#include "service/engine/endpoint.h"
#include "service/engine/estimate_call.h"
#include "service/engine/match.h"

namespace salvo {

/// What PutMesh says of a mesh.
[[nodiscard]] v1::PutMeshResponse summary_of(const MeshData& data, const std::string& id);

class Engine final : public Endpoint {
 public:
  explicit Engine(std::unique_ptr<Backend> backend, const Limits& limits = {},
                  BatcherOptions batching = {});

  [[nodiscard]] v1::PutMeshResponse put_mesh(const v1::PutMeshRequest& request) override;
  [[nodiscard]] v1::FireResponse fire(const v1::FireRequest& request) override;
  [[nodiscard]] v1::CastResponse cast(const v1::CastRequest& request) override;
  [[nodiscard]] v1::SightResponse sight(const v1::SightRequest& request) override;
  [[nodiscard]] v1::EstimateResponse estimate(const v1::EstimateRequest& request) override;
  [[nodiscard]] v1::GetInfoResponse info() override;

  /// A tick's failure is in its response.
  [[nodiscard]] v1::PlayResponse play(Match& match, const v1::PlayRequest& request);

  /// The tick counts only if `deliver` takes its answer without throwing. Throws RequestError.
  void play(Match& match, const v1::PlayRequest& request,
            const std::function<void(v1::PlayResponse&)>& deliver);

  [[nodiscard]] const Context& context() const { return context_; }

  /// Runs a call's job and has it respond, without waiting. `done` is called once, on any thread,
  /// with the error if there was one; the call must live until then. It fills in the
  /// submission's job, kind and `done`.
  using Done = std::function<void(const std::optional<RequestError>&)>;
  void start(Call& call, Submission submission, Done done);

 private:
  /// Starts a call and waits for it. Throws RequestError.
  void finish(Call& call);

  template <class CallType, class Response, class Request>
  [[nodiscard]] Response answer(const Request& request);

  std::unique_ptr<Backend> backend_;
  Limits limits_;
  std::shared_ptr<MemoryBudget> memory_;
  MeshStore meshes_;
  Context context_;
  Batcher batcher_;
};

/// The client's error for a job that did not finish.
[[nodiscard]] RequestError error_of(Ending ending, const std::string& failure = {});

}  // namespace salvo
