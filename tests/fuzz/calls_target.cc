// Every RPC. The cpu and reference backends must agree, no failure may be internal, and a stream's
// recording must replay.
#include "host/backends/cpu/cpu_backend.h"
#include "host/backends/reference/reference_backend.h"
#include "service/engine/engine.h"
#include "service/recording/recorder.h"
#include "service/rpc/memory_estimate.h"
#include "tests/fuzz/calls.h"
#include "tests/fuzz/mutate_message.h"
#include "tools/explain/explain_shot.h"
#include "tools/verify/difference.h"

namespace salvo::fuzz {
namespace {

using google::protobuf::Message;

constexpr size_t kMostCalls = 12;

void require_same(const Message& got, const Message& expected, const char* what) {
  if (const auto difference = first_difference(got, expected)) report(what + (": " + *difference));
}

/// As the server does for a large request. False if it would refuse this one.
bool admit(const std::string& bytes, Message& request) {
  const size_t half = bytes.size() / 2;
  const grpc::Slice slices[] = {{bytes.data(), half}, {bytes.data() + half, bytes.size() - half}};
  size_t estimated_bytes = 0;
  try {
    estimated_bytes = estimate_by_content({slices, 2}, *request.GetDescriptor(), small_limits());
  } catch (const RequestError&) {
    return false;
  }
  if (!request.ParseFromString(bytes)) return false;
  require(request.SpaceUsedLong() <= estimated_bytes, "a parsed request fits what was estimated");
  return true;
}

/// One client of two servers, of which the one on the reference backend records.
class Client {
 public:
  void send(const SentCall& call) {
    switch (call.rpc) {
      case Rpc::kPutMesh:
        return ask(call.request, &Engine::put_mesh);
      case Rpc::kFire:
        return ask(call.request, &Engine::fire);
      case Rpc::kCast:
        return ask(call.request, &Engine::cast);
      case Rpc::kSight:
        return ask(call.request, &Engine::sight);
      case Rpc::kEstimate:
        return ask(call.request, &Engine::estimate);
      default:
        return play(call.request);
    }
  }

  /// Ends the stream, and returns its recording if it has one.
  std::optional<std::filesystem::path> hang_up() {
    if (!log_) return std::nullopt;
    log_.reset();
    const std::filesystem::directory_iterator first(scratch_folder() / "recordings");
    if (first == end(first)) return std::nullopt;
    std::filesystem::path path = scratch_folder() / "match.salvo";
    std::filesystem::remove(path);
    std::filesystem::rename(*first, path);
    return path;
  }

 private:
  template <class Request, class Response>
  void ask(const std::string& bytes, Response (Engine::*method)(const Request&)) {
    Request request;
    if (!admit(bytes, request)) return;
    const auto answer = [&](Engine& engine) -> std::pair<Response, std::string> {
      try {
        return {(engine.*method)(request), ""};
      } catch (const RequestError& error) {
        if (error.code() == Code::kInternal) report(error.what());
        return {{}, error.what()};
      }
    };
    const auto [expected, expected_error] = answer(reference_);
    const auto [got, error] = answer(cpu_);
    require(error == expected_error, "both backends refuse alike");
    require_same(got, expected, "cpu differs from reference");
  }

  void play(const std::string& bytes) {
    v1::PlayRequest request;
    if (!admit(bytes, request)) return;
    const v1::PlayResponse expected = reference_.play(reference_match_, request);
    if (expected.code() == static_cast<int>(Code::kInternal)) report(expected.error());
    require_same(cpu_.play(cpu_match_, request), expected, "cpu differs from reference");
    if (!log_) log_ = record_into(scratch_folder() / "recordings", report)();
    log_->add(request, expected, reference_match_);
  }

  Engine reference_{std::make_unique<ReferenceBackend>(), small_limits()};
  Engine cpu_{make_cpu_backend({.threads = 1}), small_limits()};
  Match reference_match_;
  Match cpu_match_;
  std::unique_ptr<MatchLog> log_;
};

void check_shot_alone(const RecordedShot& shot, v1::Detail detail, const Context& context,
                      Backend& backend) {
  (void)explain_shot(shot, context, backend);
  v1::FireRequest request = shot.request;
  request.set_detail(detail);
  v1::FireResponse response;
  FireCall call(context, request, response);
  call.job().run(backend);
  call.respond();
  require_same(response.results(0), shot.recorded, "a recorded shot differs on its own");
}

void check_recording(const std::filesystem::path& path) {
  ReferenceBackend backend;
  RecordingReader reader(path);
  Replay replay(reader.start(), backend);
  std::map<uint64_t, std::optional<v1::Detail>> detail_by_tick;  // None where ticks disagree.
  std::optional<ShotChoice> last_shot;
  for (RecordedTick tick; reader.next(tick);) {
    if (tick.failed()) continue;
    require_same(replay.play(tick), tick.response, "a replay differs");
    auto& detail =
        detail_by_tick.try_emplace(tick.request.tick(), tick.request.detail()).first->second;
    if (detail != tick.request.detail()) detail.reset();
    for (const v1::Shot& shot : tick.request.shots())
      last_shot = {shot.id(), shot.shooter(), tick.request.tick()};
  }
  require(reader.why_incomplete().empty(), "a recording is whole");
  if (!last_shot || !detail_by_tick[*last_shot->tick]) return;
  for_each_recorded_shot(path, *last_shot, backend, [&](const RecordedShot& shot) {
    if (!shot.tick_error)
      check_shot_alone(shot, *detail_by_tick[shot.tick], replay.context(), backend);
  });
}

std::optional<std::filesystem::path> send_all(const Calls& calls) {
  Client client;
  for (const SentCall& call : calls) client.send(call);
  return client.hang_up();
}

void run_calls(const std::string& input) {
  if (const auto recording = send_all(unpack(input))) check_recording(*recording);
}

void mutate_calls(std::string& input, Random& random) {
  Calls calls = unpack(input);
  if (calls.empty()) calls.push_back({Rpc::kFire, ""});
  const auto call = calls.begin() + static_cast<int>(random() % calls.size());
  if (const auto way = random() % 24; way == 0) {
    calls.erase(call);
  } else if (way == 1 && call->rpc == Rpc::kPlay) {
    // The same tick again, after all others.
    v1::PlayRequest tick;
    tick.ParseFromString(call->request);
    for (v1::Snapshot& snapshot : *tick.mutable_snapshots())
      snapshot.set_time(snapshot.time() + static_cast<double>(calls.size()) / 4);
    calls.push_back({Rpc::kPlay, ordered_bytes(tick)});
  } else {
    const Message* const types[] = {
        &v1::PutMeshRequest::default_instance(), &v1::FireRequest::default_instance(),
        &v1::PlayRequest::default_instance(),    &v1::CastRequest::default_instance(),
        &v1::SightRequest::default_instance(),   &v1::EstimateRequest::default_instance()};
    const std::unique_ptr<Message> scratch(types[static_cast<int>(call->rpc)]->New());
    mutate_as(std::move(*scratch), call->request, random);
  }
  input = pack(calls);
}

Seeds packed_seed_calls() {
  Seeds seeds;
  for (const Calls& calls : seed_calls()) seeds.push_back(pack(calls));
  return seeds;
}

}  // namespace

std::string pack(const Calls& calls) {
  std::string input;
  for (const SentCall& call : calls) {
    append_number(call.rpc, input);
    append_number(static_cast<uint32_t>(call.request.size()), input);
    input += call.request;
  }
  return input;
}

Calls unpack(std::string_view input) {
  Calls calls;
  uint8_t rpc = 0;
  uint32_t length = 0;
  while (calls.size() < kMostCalls && take_number(input, rpc) && take_number(input, length)) {
    calls.push_back({static_cast<Rpc>(rpc % static_cast<int>(Rpc::kCount)),
                     std::string(input.substr(0, length))});
    input.remove_prefix(calls.back().request.size());
  }
  return calls;
}

std::string recording_of(const Calls& calls) {
  const auto path = send_all(calls);
  return path ? read_bytes(*path) : "";
}

const Target kCallsTarget{"requests", run_calls, mutate_calls, packed_seed_calls};

}  // namespace salvo::fuzz
