// The functions of salvo.h.
#include <fmt/format.h>
#include <salvo.h>

#include "host/backends/dispatch/select_backend.h"
#include "service/c/options.h"
#include "service/c/reply.h"
#include "service/c/request.h"
#include "service/engine/engine.h"

namespace salvo {

/// The handle and its matches share ownership, so a garbage collector may free them in any order.
struct SharedEngine {
  explicit SharedEngine(const EngineOptions& options)
      : engine(backend_for(options), options.limits, {.cores = options.threads}) {}

  static std::unique_ptr<Backend> backend_for(const EngineOptions& options) {
    try {
      return make_backend(options.backend, {.threads = options.threads});
    } catch (const BackendError& error) {
      throw RequestError(Code::kUnavailable, error.what());
    }
  }

  Engine engine;
  std::atomic<size_t> matches = 0;
};

}  // namespace salvo

struct salvo_engine {
  std::shared_ptr<salvo::SharedEngine> shared;
};

struct salvo_match {
  std::shared_ptr<salvo::SharedEngine> shared;
  std::mutex turn;
  salvo::Match match;
  bool is_spoilt = false;  ///< A tick was only partly committed.
};

namespace salvo {
namespace {

/// `ask` takes the engine and a `Request`, and returns the response.
template <class Request, class Ask>
salvo_status answer_bytes(salvo_engine* handle, const void* bytes, size_t size, salvo_reply* reply,
                          Ask ask) {
  return guarded(reply, [&] {
    require_argument(handle, "engine");
    Engine& engine = handle->shared->engine;
    RequestArena request(bytes, size, engine.context().limits);
    write_reply(std::invoke(ask, engine, request.parse<Request>()), reply);
  });
}

}  // namespace
}  // namespace salvo

using namespace salvo;

const char* salvo_version() noexcept { return SALVO_VERSION; }

salvo_status salvo_engine_create(const salvo_options* options, salvo_engine** engine,
                                 salvo_reply* error) noexcept {
  return guarded(error, [&] {
    require_argument(static_cast<void*>(engine), "engine");
    *engine = nullptr;
    auto made = std::make_unique<salvo_engine>();
    made->shared = std::make_shared<SharedEngine>(read_options(options));
    *engine = made.release();
  });
}

void salvo_engine_destroy(salvo_engine* engine) noexcept { delete engine; }

salvo_status salvo_put_mesh(salvo_engine* engine, const void* request, size_t size,
                            salvo_reply* reply) noexcept {
  return answer_bytes<v1::PutMeshRequest>(engine, request, size, reply, &Engine::put_mesh);
}

salvo_status salvo_fire(salvo_engine* engine, const void* request, size_t size,
                        salvo_reply* reply) noexcept {
  return answer_bytes<v1::FireRequest>(engine, request, size, reply, &Engine::fire);
}

salvo_status salvo_cast(salvo_engine* engine, const void* request, size_t size,
                        salvo_reply* reply) noexcept {
  return answer_bytes<v1::CastRequest>(engine, request, size, reply, &Engine::cast);
}

salvo_status salvo_sight(salvo_engine* engine, const void* request, size_t size,
                         salvo_reply* reply) noexcept {
  return answer_bytes<v1::SightRequest>(engine, request, size, reply, &Engine::sight);
}

salvo_status salvo_estimate(salvo_engine* engine, const void* request, size_t size,
                            salvo_reply* reply) noexcept {
  return answer_bytes<v1::EstimateRequest>(engine, request, size, reply, &Engine::estimate);
}

salvo_status salvo_get_info(salvo_engine* engine, const void* request, size_t size,
                            salvo_reply* reply) noexcept {
  return answer_bytes<v1::GetInfoRequest>(
      engine, request, size, reply,
      [](Engine& asked, const v1::GetInfoRequest&) { return asked.info(); });
}

salvo_status salvo_match_create(salvo_engine* engine, salvo_match** match,
                                salvo_reply* error) noexcept {
  return guarded(error, [&] {
    require_argument(static_cast<void*>(match), "match");
    *match = nullptr;
    require_argument(engine, "engine");
    auto made = std::make_unique<salvo_match>();
    made->shared = engine->shared;
    const size_t limit = made->shared->engine.context().limits.streams;
    if (++made->shared->matches > limit) {
      --made->shared->matches;
      throw RequestError(Code::kResourceExhausted,
                         fmt::format("the engine has its limit of {} matches", limit));
    }
    *match = made.release();
  });
}

void salvo_match_destroy(salvo_match* match) noexcept {
  if (match != nullptr) --match->shared->matches;
  delete match;
}

salvo_status salvo_play(salvo_match* match, const void* request, size_t size,
                        salvo_reply* reply) noexcept {
  return guarded(reply, [&] {
    require_argument(match, "match");
    Engine& engine = match->shared->engine;
    RequestArena arena(request, size, engine.context().limits);
    const auto& tick = arena.parse<v1::PlayRequest>();
    const std::lock_guard lock(match->turn);
    if (match->is_spoilt) {
      throw RequestError(Code::kUnavailable,
                         "memory ran out while this match took in a tick: resume in a new one");
    }
    salvo_reply answer{};
    const std::unique_ptr<salvo_reply, void (*)(salvo_reply*)> owner(&answer, salvo_reply_free);
    engine.play(match->match, tick, [&](const v1::PlayResponse& response) {
      if (reply != nullptr) write_reply(response, &answer);
      match->is_spoilt = true;
    });
    match->is_spoilt = false;
    if (reply != nullptr) std::swap(*reply, answer);
  });
}
