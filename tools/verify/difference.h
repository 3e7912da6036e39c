#pragma once

#include <google/protobuf/message.h>

#include <optional>

namespace salvo {

/// The path and both values of the first field whose bits differ between two messages of one type,
/// as in "results[3].hits[0].distance is 9.2, not 9.200001". The type must have no maps.
[[nodiscard]] std::optional<std::string> first_difference(
    const google::protobuf::Message& got, const google::protobuf::Message& expected);

}  // namespace salvo
