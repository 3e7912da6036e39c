// Moving numbers between lanes, and between lanes and records.
#pragma once

#include "host/backends/cpu/simd/lanes.h"
#include "kernels/geometry/ray.h"
#include "kernels/math/bits.h"

namespace salvo::SALVO_SIMD {

/// Bit n is lane n.
SALVO_INLINE uint32_t bits_of(Mask mask) {
  uint8_t bytes[kRegisters][8];
  hn::StoreMaskBits(kTag<float>, mask.registers[0], bytes[0]);
  if constexpr (kRegisters == 1) return bytes[0][0];
  hn::StoreMaskBits(kTag<float>, mask.registers[kRegisters - 1], bytes[kRegisters - 1]);
  return bytes[0][0] | uint32_t{bytes[kRegisters - 1][0]} << kRegisterLanes;
}

SALVO_INLINE bool is_any(Mask mask) { return bits_of(mask) != 0; }

/// A bit for each negative lane.
SALVO_INLINE uint32_t sign_bits(Ints lanes) {
#if HWY_ARCH_X86
  return _mm256_movemask_ps(as<float>(lanes)[0].raw);
#else
  return bits_of(lanes < Ints(0));
#endif
}

/// A bit for each lane that a list still has, when `left` of its entries remain.
SALVO_INLINE uint32_t lanes_below(uint32_t left) { return first_bits(fewer(left, kLanes)); }

/// `first ? a : b`, in a form that a compiler does not turn into a branch.
SALVO_INLINE uint32_t pick(bool first, uint32_t a, uint32_t b) {
  return b ^ ((a ^ b) & (0U - static_cast<uint32_t>(first)));
}

SALVO_INLINE Uints lane_numbers() {
  return SALVO_EACH(Uints, hn::Iota(kTag<uint32_t>, r * kRegisterLanes));
}

SALVO_INLINE Mask mask_of(uint32_t bits) {
  return (Uints(bits) >> lane_numbers() & Uints(1)) == Uints(1);
}

/// Lane n gets the lane that the low three bits of `sources`' lane n name.
template <class T>
SALVO_INLINE Lanes<T> permuted(Lanes<T> lanes, Uints sources) {
#if HWY_ARCH_X86
  return SALVO_EACH(Lanes<T>, hn::TableLookupLanes(lanes[r], hn::Indices256<T>{sources[r].raw}));
#else
  const Uints bytes = (sources & Uints(7)) * Uints(0x04040404) + Uints(0x03020100);
  const uint8x16x2_t table{{hn::BitCast(hn::Full128<uint8_t>(), lanes[0]).raw,
                            hn::BitCast(hn::Full128<uint8_t>(), lanes[1]).raw}};
  return SALVO_EACH(
      Lanes<T>, hn::BitCast(kTag<T>, hn::Vec128<uint8_t>(
                                         vqtbl2q_u8(table, vreinterpretq_u8_u32(bytes[r].raw)))));
#endif
}

struct alignas(32) PackingTable {
  uint32_t sources[1U << kLanes][kLanes] = {};

  constexpr PackingTable() {
    for (uint32_t bits = 0; bits < 1U << kLanes; ++bits) {
      for (uint32_t lane = 0, count = 0; lane < kLanes; ++lane) {
        if ((bits >> lane & 1U) != 0) sources[bits][count++] = lane;
      }
    }
  }
};

inline constexpr PackingTable kPackingTable;

/// The permutation that moves the lanes in `bits` to the front, in order.
SALVO_INLINE Uints packing(uint32_t bits) { return load(kPackingTable.sources[bits]); }

/// Appends the lanes in `bits` to a list, which needs room for all eight. Returns its new size.
template <class T>
SALVO_INLINE uint32_t append(T* list, uint32_t size, Lanes<T> lanes, uint32_t bits) {
  store(permuted(lanes, packing(bits)), list + size);
  return size + bit_count(bits);
}

/// In every lane.
template <class T>
SALVO_INLINE Lanes<T> least_lane(Lanes<T> lanes) {
  return SALVO_EACH(Lanes<T>, hn::MinOfLanes(kTag<T>, hn::Min(lanes[0], lanes[kRegisters - 1])));
}

template <class T>
SALVO_INLINE Lanes<T> greatest_lane(Lanes<T> lanes) {
  return SALVO_EACH(Lanes<T>, hn::MaxOfLanes(kTag<T>, hn::Max(lanes[0], lanes[kRegisters - 1])));
}

template <class T>
SALVO_INLINE T first_lane(Lanes<T> lanes) {
  return hn::GetLane(lanes[0]);
}

/// From single loads, which on most CPUs are faster than the gather instruction.
template <class ValueOf>
SALVO_INLINE Floats gather(ValueOf value_of) {
#if HWY_ARCH_X86
  return SALVO_EACH(
      Floats, (hn::Vec256<float>{__m256{value_of(0), value_of(1), value_of(2), value_of(3),
                                        value_of(4), value_of(5), value_of(6), value_of(7)}}));
#else
  return SALVO_EACH(Floats,
                    (hn::Vec128<float>{float32x4_t{value_of(4 * r), value_of(4 * r + 1),
                                                   value_of(4 * r + 2), value_of(4 * r + 3)}}));
#endif
}

/// Swaps rows and columns within each group of four lanes.
SALVO_INLINE Words<Floats> transposed(const Words<Floats>& rows) {
  const auto low = [](Floats a, Floats b) SALVO_INLINE_LAMBDA {
    return SALVO_EACH(Floats, hn::InterleaveLower(kTag<float>, a[r], b[r]));
  };
  const auto high = [](Floats a, Floats b) SALVO_INLINE_LAMBDA {
    return SALVO_EACH(Floats, hn::InterleaveUpper(kTag<float>, a[r], b[r]));
  };
  const Words<Floats> mixed{low(rows.a, rows.c), low(rows.b, rows.d), high(rows.a, rows.c),
                            high(rows.b, rows.d)};
  return {low(mixed.a, mixed.b), high(mixed.a, mixed.b), low(mixed.c, mixed.d),
          high(mixed.c, mixed.d)};
}

/// Four 32-bit numbers from each address.
SALVO_INLINE Floats load_halves(const void* low, const void* high) {
  hn::Vec128<float> halves[2];
  __builtin_memcpy(&halves[0].raw, low, sizeof(halves[0]));
  __builtin_memcpy(&halves[1].raw, high, sizeof(halves[1]));
#if HWY_ARCH_X86
  return SALVO_EACH(Floats, hn::Combine(kTag<float>, halves[1], halves[0]));
#else
  return SALVO_EACH(Floats, halves[r]);
#endif
}

/// Reads four 32-bit numbers from `address_of(lane)` for each lane.
template <class AddressOf>
SALVO_INLINE Words<Floats> load_records(AddressOf address_of) {
  const auto row = [&](uint32_t lane) SALVO_INLINE_LAMBDA {
    return load_halves(address_of(lane), address_of(lane + 4));
  };
  return transposed({row(0), row(1), row(2), row(3)});
}

/// Writes four 32-bit numbers to `address_of(lane)` for each lane in turn.
template <class AddressOf>
SALVO_INLINE void store_records(const Words<Floats>& columns, AddressOf address_of) {
  const Words<Floats> rows = transposed(columns);
  const auto put = [&](Floats row, uint32_t lane) SALVO_INLINE_LAMBDA {
#if HWY_ARCH_X86
    const auto numbers =
        lane < 4 ? hn::LowerHalf(row[0]) : hn::UpperHalf(hn::Full128<float>(), row[0]);
#else
    const auto numbers = row[lane / 4];
#endif
    __builtin_memcpy(address_of(lane), &numbers.raw, sizeof(numbers));
  };
#pragma GCC unroll 2
  for (uint32_t lane = 0; lane < kLanes; lane += 4) {
    put(rows.a, lane);
    put(rows.b, lane + 1);
    put(rows.c, lane + 2);
    put(rows.d, lane + 3);
  }
}

struct RayLanes {
  Vec3s origin;
  Floats start;
  Vec3s direction;
  Floats end;
};

/// `ray_at(lane)` gives a reference.
template <class RayAt>
SALVO_INLINE RayLanes gather_rays(RayAt ray_at) {
  const Words<Floats> from =
      load_records([&](uint32_t lane) SALVO_INLINE_LAMBDA { return &ray_at(lane).origin; });
  const Words<Floats> along =
      load_records([&](uint32_t lane) SALVO_INLINE_LAMBDA { return &ray_at(lane).direction; });
  return {{from.a, from.b, from.c}, from.d, {along.a, along.b, along.c}, along.d};
}

SALVO_INLINE RayLanes load_rays(const Ray* rays) {
  return gather_rays([&](uint32_t lane) SALVO_INLINE_LAMBDA -> const Ray& { return rays[lane]; });
}

SALVO_INLINE void store_rays(const RayLanes& rays, Ray* to) {
  store_records({rays.origin.x, rays.origin.y, rays.origin.z, rays.start},
                [&](uint32_t lane) SALVO_INLINE_LAMBDA -> void* { return &to[lane].origin; });
  store_records({rays.direction.x, rays.direction.y, rays.direction.z, rays.end},
                [&](uint32_t lane) SALVO_INLINE_LAMBDA -> void* { return &to[lane].direction; });
}

/// Lanes of vectors in memory, a row for each axis.
template <uint32_t kCount>
struct alignas(32) Vec3Rows {
  float rows[3][kCount];

  SALVO_INLINE void put(uint32_t first, const Vec3s& v) {
    store(v.x, rows[0] + first);
    store(v.y, rows[1] + first);
    store(v.z, rows[2] + first);
  }

  SALVO_INLINE void put(size_t index, Vec3 v) {
    rows[0][index] = v.x;
    rows[1][index] = v.y;
    rows[2][index] = v.z;
  }

  [[nodiscard]] SALVO_INLINE Vec3s from(uint32_t first) const {
    return {load(rows[0] + first), load(rows[1] + first), load(rows[2] + first)};
  }

  [[nodiscard]] SALVO_INLINE Vec3 operator[](size_t index) const {
    return {rows[0][index], rows[1][index], rows[2][index]};
  }
};

}  // namespace salvo::SALVO_SIMD
