#pragma once

#include <google/protobuf/message.h>

#include "tests/fuzz/harness.h"

namespace salvo::fuzz {

/// Changes a field or two at any depth. Mostly it then has setups name the meshes that they bring,
/// since no mutation would find a mesh's id.
void mutate_message(google::protobuf::Message& message, Random& random);

/// The same for a message's bytes, or a plain mutation if they do not parse as `scratch`.
void mutate_as(google::protobuf::Message&& scratch, std::string& bytes, Random& random);

/// With map entries in order, so that equal messages give equal bytes.
[[nodiscard]] std::string ordered_bytes(const google::protobuf::Message& message);

}  // namespace salvo::fuzz
