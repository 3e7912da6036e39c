// The input of the calls target: a client's requests, in order. Its Play ticks are one stream.
#pragma once

#include "tests/fuzz/harness.h"

namespace salvo::fuzz {

enum class Rpc : uint8_t { kPutMesh, kFire, kPlay, kCast, kSight, kEstimate, kCount };

struct SentCall {
  Rpc rpc;
  std::string request;
};

using Calls = std::vector<SentCall>;

/// For each call: a byte for the RPC, four for the length, and the request. Any bytes unpack.
[[nodiscard]] std::string pack(const Calls& calls);
[[nodiscard]] Calls unpack(std::string_view input);

/// Small requests that use every feature between them.
[[nodiscard]] std::vector<Calls> seed_calls();

/// The file that a server would record of the Play ticks among them; empty if it would have none.
[[nodiscard]] std::string recording_of(const Calls& calls);

}  // namespace salvo::fuzz
