#include "service/engine/flight_codec.h"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstring>

#include "host/span.h"
#include "service/engine/read_shot.h"

namespace salvo {
namespace {

static_assert(std::endian::native == std::endian::little, "the layout is the machine's own");

constexpr uint8_t kFormatVersion = 1;
using Checksum = uint64_t;

/// The layout, between the version and the checksum. Most flights have met nothing, and are short.
template <class Archive, class State, class Name, class Ids>
void transfer(Archive& archive, State& state, Name& weapon, Ids& ignore, Ids& present) {
  archive.values(state.motion, state.lifetime_seconds, state.view_time, state.time, state.shot,
                 state.shooter, state.ray, state.team, state.penetration);
  archive.list(weapon);
  const bool is_plain = state.status == FlightStatus::kMoving && state.hits == 0 &&
                        state.stalled_steps == 0 && state.favoured.entity == 0 &&
                        state.min_distance == 0 && state.passing.traced == 0 &&
                        state.enclosing_count == 0 && ignore.size() + present.size() == 0;
  if (archive.flag(is_plain)) return;
  archive.values(state.status, state.favoured, state.min_distance, state.damage_scale,
                 state.pierced, state.bounces, state.hits, state.stalled_steps, state.passing,
                 state.anchor, state.anchor_point, state.harmed_before_bounce);
  archive.array(state.harmed, state.harmed_count);
  archive.array(state.enclosing, state.enclosing_count);
  archive.list(ignore);
  archive.list(present);
}

class Writer {
 public:
  /// Of all that `transfer` can write, and the version and checksum.
  static constexpr size_t kMaxBytes = sizeof(FlightState) + kMaxNameBytes + 32;

  explicit Writer(char* room) : next_(room) {}
  [[nodiscard]] char* end() const { return next_; }

  template <class... T>
  void values(const T&... value) {
    (put(&value, sizeof(T)), ...);
  }

  bool flag(bool value) {
    values(static_cast<uint8_t>(value));
    return value;
  }

  template <class T>
  void array(const T* items, uint32_t count) {
    values(count);
    if (count > 0) put(items, count * sizeof(T));
  }

  template <class List>
  void list(const List& items) {
    array(items.data(), static_cast<uint32_t>(items.size()));
  }

 private:
  void put(const void* bytes, size_t count) {
    std::memcpy(next_, bytes, count);
    next_ += count;
  }

  char* next_;
};

class Reader {
 public:
  Reader(std::string_view bytes, const Field& at) : rest_(bytes), at_(at) {}

  template <class... T>
  void values(T&... value) {
    (take(&value, sizeof(T)), ...);
  }

  bool flag(bool /*unknown*/) {
    uint8_t value = 0;
    values(value);
    return value != 0;
  }

  template <class T, size_t kCapacity>
  void array(T (&items)[kCapacity], uint32_t& count) {
    values(count);
    require(count <= kCapacity);
    take(items, count * sizeof(T));
  }

  template <class List>
  void list(List& items) {
    uint32_t count = 0;
    values(count);
    require(count <= rest_.size());
    items.resize(count);
    take(items.data(), count * sizeof(items[0]));
  }

  void finish() const { require(rest_.empty()); }

 private:
  void require(bool holds) const {
    if (!holds) at_.refuse("is not laid out as a flight's state");
  }

  void take(void* into, size_t count) {
    require(count <= rest_.size());
    if (count > 0) std::memcpy(into, rest_.data(), count);
    rest_.remove_prefix(count);
  }

  std::string_view rest_;
  const Field& at_;
};

void check_numbers(const FlightState& flight, const Field& at) {
  const auto check = [&](double value, const Range& range, const char* name) {
    (void)checked(value, range, at.field(name));
  };
  const auto check_vector = [&](auto vector, double most, const char* name) {
    for (uint32_t axis = 0; axis < 3; ++axis) check(vector[axis], {-most, most}, name);
  };
  check_vector(flight.motion.position, kMaxCoordinate, "position");
  check_vector(flight.motion.velocity, 10 * kMaxThrownSpeed, "velocity");
  check(flight.lifetime_seconds, kDuration, "lifetime_seconds");
  check(flight.motion.age_seconds, {0, flight.lifetime_seconds}, "age_seconds");
  check(flight.motion.travelled, {0, 2.0 * kMaxDistance}, "travelled");
  check(flight.view_time, kTime, "view_time");
  check(flight.time, kTime, "time");
  check(flight.ray, {0, kMaxPellets - 1}, "ray");
  check(static_cast<uint32_t>(flight.status), {0, static_cast<uint32_t>(FlightStatus::kResting)},
        "status");
  check(flight.min_distance, kAmount, "min_distance");
  check(flight.penetration, kAmount, "penetration");
  check(flight.damage_scale, kFraction, "damage_scale");
  check(flight.pierced, kPiercedBodies, "pierced");
  check(flight.hits, {0, kMaxFlightHits - 1}, "hits");
  check(flight.bounces, {0, static_cast<double>(flight.hits)}, "bounces");
  check(flight.harmed_count, {0, kMaxHarmed - 1}, "harmed");
  check(flight.harmed_before_bounce, {0, static_cast<double>(flight.harmed_count)},
        "harmed_before_bounce");
  check_vector(flight.anchor_point, kMaxDistance, "anchor_point");

  const Passing& passing = flight.passing;
  check_vector(passing.origin, kMaxCoordinate, "passing");
  check(passing.traced, kAmount, "passing");
  check(passing.distance, {0, passing.traced}, "passing");
  if (passing.traced > 0)
    check(dot(passing.direction, passing.direction), {1 - 1e-5, 1 + 1e-5}, "passing");
}

std::span<const uint32_t> list_of(const Scene& scene, IndexRange range) {
  if (range.count == 0) return {};
  const Span<const uint32_t> ids = ids_of(scene.view(), range);
  return {ids.data, ids.size};
}

}  // namespace

FlightState placed_in(Scene& scene, const LooseFlight& flight) {
  FlightState state = flight.state;
  state.ignore = flight.ignore.empty() ? IndexRange{} : scene.add_ids(flight.ignore);
  state.present = flight.present.empty() ? IndexRange{} : scene.add_ids(flight.present);
  const std::optional<uint32_t> index = scene.setup().find_weapon(flight.weapon);
  state.weapon = index.value_or(0);
  if (index && scene.setup().view().weapons[*index].projectile.enabled) {
    state.penetration = min(state.penetration, scene.setup().view().weapons[*index].penetration);
  } else {
    state.status = FlightStatus::kCancelled;
  }
  return state;
}

void encode_flight(const Scene& scene, const FlightState& flight, std::string& bytes) {
  const std::span<const uint32_t> ignore = list_of(scene, flight.ignore);
  const std::span<const uint32_t> present = list_of(scene, flight.present);
  thread_local std::string room;
  room.resize(
      std::max(room.size(), Writer::kMaxBytes + ignore.size_bytes() + present.size_bytes()));
  Writer writer(room.data());
  writer.values(kFormatVersion);
  transfer(writer, flight, scene.setup().weapon_name(flight.weapon), ignore, present);
  writer.values(Checksum{XXH3_64bits(room.data(), writer.end() - room.data())});
  bytes.assign(room.data(), writer.end() - room.data());
}

LooseFlight decode_flight(std::string_view bytes, const Field& at) {
  Checksum checksum = 0;
  if (bytes.size() <= sizeof(checksum)) at.refuse("is too short to be a flight's state");
  std::memcpy(&checksum, &bytes[bytes.size() - sizeof(checksum)], sizeof(checksum));
  bytes.remove_suffix(sizeof(checksum));
  if (checksum != XXH3_64bits(bytes.data(), bytes.size()))
    at.refuse("is damaged, or is not a flight's state: its checksum is wrong");
  if (const auto version = static_cast<uint8_t>(bytes[0]); version != kFormatVersion) {
    at.refuse(fmt::format("has format version {}, and this Salvo reads version {}", version,
                          kFormatVersion));
  }

  LooseFlight flight{{.damage_scale = 1}};
  Reader reader(bytes.substr(1), at);
  transfer(reader, flight.state, flight.weapon, flight.ignore, flight.present);
  reader.finish();
  check_numbers(flight.state, at);
  check_name(flight.weapon, at.field("weapon"));
  check_count(flight.ignore.size(), kMaxListedIds, at.field("ignore"));
  return flight;
}

}  // namespace salvo
