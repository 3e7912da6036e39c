#include "host/conformance/conformance_run.h"

#include <algorithm>
#include <cstddef>

#include "host/conformance/arena.h"
#include "host/threads/float_mode.h"

namespace salvo {
namespace {

constexpr ConformanceSize kSelfCheckSize{.shots = 12, .rays = 16, .players = 3, .viewers = 1};
constexpr uint64_t kSelfCheckDigest = 6995226247302346896U;

constexpr uint64_t kDigestStart = 0xcbf29ce484222325U;

uint64_t digest_with(uint64_t digest, std::span<const std::byte> bytes) {
  for (const std::byte byte : bytes)
    digest = (digest ^ std::to_integer<uint64_t>(byte)) * 0x100000001b3U;
  return digest;
}

History history_of(const ConformanceScene& conformance) {
  History history;
  for (const ConformanceSnapshot& snapshot : conformance.snapshots) {
    SnapshotSpec spec{snapshot.time, {}, snapshot.removed};
    for (const EntitySpec& entity : snapshot.entities) {
      spec.entities.push_back(std::make_shared<const Entity>(entity));
    }
    history.append(std::move(spec));
  }
  return history;
}

}  // namespace

ConformanceRun::ConformanceRun(const ConformanceScene& conformance, Detail detail)
    : job_{Scene(std::make_shared<const Setup>(conformance.setup), history_of(conformance)),
           FireWork(detail)},
      distances_(conformance.ranges.size()),
      entities_(conformance.ranges.size()),
      parts_(conformance.ranges.size()),
      triangles_(conformance.ranges.size()),
      normals_(3 * conformance.ranges.size()) {
  job_.follow_ups = FollowUpWork(detail, conformance.until.value_or(HUGE_VAL));
  for (const ShotSpec& shot : conformance.shots) job_.add_shot(shot);
  const CastColumns columns{
      conformance.rays.data(), conformance.ranges.data(), distances_.data(), entities_.data(),
      parts_.data(),           triangles_.data(),         normals_.data()};
  job_.cast.add(job_.scene, conformance.cast, columns,
                static_cast<uint32_t>(conformance.ranges.size()));
  job_.sight = SightWork(job_.scene, conformance.sight);
}

std::vector<ConformanceRun::Record> ConformanceRun::records() const {
  std::vector<Record> all;
  size_t shot = 0;
  job_.fire.for_each_report([&](const ShotReport& report) {
    all.push_back({"outcome of shot", shot, std::as_bytes(std::span(&report.outcome, 1))});
    all.push_back({"rays of shot", shot, std::as_bytes(report.rays)});
    all.push_back({"hits of shot", shot, std::as_bytes(report.hits)});
    all.push_back({"damage of shot", shot++, std::as_bytes(report.damage)});
  });
  for (size_t index = 0; index < job_.follow_ups.flight_count(); ++index) {
    const FlightReport flight = job_.follow_ups.flight(index);
    all.push_back({"state of flight", index, std::as_bytes(std::span(&flight.state, 1))});
    all.push_back({"hits of flight", index, std::as_bytes(flight.hits)});
  }
  for (size_t index = 0; index < job_.follow_ups.explosion_count(); ++index) {
    all.push_back(
        {"victims of blast", index, std::as_bytes(job_.follow_ups.explosion(index).victims)});
  }
  const auto add_column = [&](const char* kind, const auto& column, size_t width) {
    for (size_t row = 0; row * width < column.size(); ++row) {
      all.push_back({kind, row, std::as_bytes(std::span(column).subspan(row * width, width))});
    }
  };
  add_column("distance of ray", distances_, 1);
  add_column("entity of ray", entities_, 1);
  add_column("part of ray", parts_, 1);
  add_column("triangle of ray", triangles_, 1);
  add_column("normal of ray", normals_, 3);
  const size_t targets = job_.sight.query().targets.count;
  for (size_t pair = 0; pair < job_.sight.seen().size(); ++pair) {
    const uint8_t& seen = job_.sight.sees(pair / targets, pair % targets);
    all.push_back({"sight of pair", pair, std::as_bytes(std::span(&seen, 1))});
  }
  return all;
}

uint64_t ConformanceRun::digest() const {
  uint64_t digest = kDigestStart;
  for (const Record& record : records()) digest = digest_with(digest, record.bytes);
  return digest;
}

std::optional<std::string> ConformanceRun::first_difference(const ConformanceRun& other) const {
  const std::vector<Record> ours = records();
  const std::vector<Record> theirs = other.records();
  for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
    const auto [our_end, their_end] = std::ranges::mismatch(ours[i].bytes, theirs[i].bytes);
    if (our_end != ours[i].bytes.end() || their_end != theirs[i].bytes.end()) {
      return std::string("the ") + ours[i].kind + " " + std::to_string(ours[i].index) +
             ", at byte " + std::to_string(our_end - ours[i].bytes.begin());
    }
  }
  if (ours.size() != theirs.size()) return "the number of results";
  return std::nullopt;
}

uint64_t results_digest(Backend& backend, const ConformanceSize& size) {
  const StandardFloatMode mode;
  const auto arena = std::make_shared<const Mesh>(make_arena());
  std::deque<ConformanceScene> conformances;
  std::deque<ConformanceRun> runs;
  std::vector<Job*> jobs;
  jobs.reserve(kConformanceVariants);
  for (uint32_t variant = 0; variant < kConformanceVariants; ++variant) {
    jobs.push_back(
        &runs.emplace_back(conformances.emplace_back(make_conformance_scene(arena, variant, size)))
             .job());
  }
  run_together(jobs, backend);
  uint64_t digest = kDigestStart;
  for (const ConformanceRun& run : runs) {
    const uint64_t part = run.digest();
    digest = digest_with(digest, std::as_bytes(std::span(&part, 1)));
  }
  return digest;
}

void check_backend(Backend& backend) {
  const uint64_t digest = results_digest(backend, kSelfCheckSize);
  if (digest != kSelfCheckDigest) {
    throw BackendError("the " + backend.name() + " backend (" + backend.device() +
                       ") failed its self-check, so its results would differ from other machines': "
                       "digest " +
                       std::to_string(digest) + ", not " + std::to_string(kSelfCheckDigest));
  }
}

}  // namespace salvo
