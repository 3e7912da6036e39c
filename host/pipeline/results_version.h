#pragma once

#include <cstdint>

namespace salvo {

/// Changes whenever any result's bits do, together with `kPinnedDigest`.
inline constexpr std::uint32_t kResultsVersion = 2;

}  // namespace salvo
