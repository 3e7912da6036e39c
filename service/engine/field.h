// Checks on a request's values, whose errors name the field by its path.
#pragma once

#include <string>
#include <string_view>

#include "kernels/math/quat.h"
#include "salvo/v1/world.pb.h"
#include "service/engine/request_error.h"

namespace salvo {

/// A client's text, fit for a message: in quotes, with control characters escaped, and cut short.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// One element of a field path. It points to its parent, so the text is built only for an error.
class Field {
 public:
  /// The root: a request, or one shot.
  Field() = default;

  [[nodiscard]] Field field(const char* name) const { return {this, name, -1, nullptr}; }
  [[nodiscard]] Field item(const char* name, int index) const {
    return {this, name, index, nullptr};
  }
  [[nodiscard]] Field entry(const char* name, const std::string& key) const {
    return {this, name, -1, &key};
  }

  [[nodiscard]] std::string path() const;

  /// Throws INVALID_ARGUMENT, with the path and then `problem`.
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  Field(const Field* parent, const char* name, int index, const std::string* key)
      : parent_(parent), name_(name), index_(index), key_(key) {}

  const Field* parent_ = nullptr;
  const char* name_ = "";
  int index_ = -1;
  const std::string* key_ = nullptr;
};

struct Range {
  double low;
  double high;
  bool above_low = false;  ///< `low` itself is refused.

  [[nodiscard]] bool holds(double value) const {
    return (above_low ? value > low : value >= low) && value <= high;
  }
};

inline constexpr Range kFinite{-std::numeric_limits<float>::max(),
                               std::numeric_limits<float>::max()};
inline constexpr Range kCoordinate{-kMaxCoordinate, kMaxCoordinate};
inline constexpr Range kSize{0, kMaxCoordinate};
inline constexpr Range kAmount{0, kMaxDistance};
inline constexpr Range kLength{0, kMaxDistance, true};
inline constexpr Range kFactor{0, 1e6};
inline constexpr Range kVelocity{-1e6, 1e6};
inline constexpr Range kSweepRadius{0, 1e6};
inline constexpr Range kFraction{0, 1};
inline constexpr Range kDuration{0, 3600};
inline constexpr Range kTime{-1e12, 1e12};
inline constexpr Range kPiercedBodies{0, 63};

[[noreturn]] void refuse_number(double value, const Range& range, const Field& at);

template <class Number>
[[nodiscard]] Number checked(Number value, const Range& range, const Field& at) {
  if (!range.holds(value)) refuse_number(value, range, at);
  return value + Number{};  // Turns -0 into 0.
}

[[nodiscard]] inline Vec3 checked(const v1::Vec3& v, const Range& range, const Field& at) {
  return {checked(v.x(), range, at.field("x")), checked(v.y(), range, at.field("y")),
          checked(v.z(), range, at.field("z"))};
}

/// Returns the rotation normalized.
[[nodiscard]] inline Quat checked(const v1::Quat& q, const Field& at) {
  return unit(Quat{checked(q.x(), kFinite, at.field("x")), checked(q.y(), kFinite, at.field("y")),
                   checked(q.z(), kFinite, at.field("z")), checked(q.w(), kFinite, at.field("w"))});
}

void check_count(size_t count, size_t limit, const Field& at);
void check_enum(bool is_known, int number, const Field& at);

inline constexpr size_t kMaxNameBytes = 256;
void check_name(const std::string& name, const Field& at);

/// A map's entries by key. Protobuf's own order varies, and so would the error reported first.
template <class Map>
[[nodiscard]] auto sorted_entries(const Map& map) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::sort(entries.begin(), entries.end(), [](auto* a, auto* b) { return a->first < b->first; });
  return entries;
}

}  // namespace salvo
