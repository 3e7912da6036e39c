#pragma once

#include <google/protobuf/descriptor.h>

#include <string>
#include <string_view>

namespace salvo {

/// For the end of an error: the field that a misspelt name most likely means, or else all of them.
[[nodiscard]] std::string suggest_field(std::string_view misspelt,
                                        const google::protobuf::Descriptor& type);

/// The same for an enum's values, which people also write without their common prefix.
[[nodiscard]] std::string suggest_enum_value(std::string_view misspelt,
                                             const google::protobuf::EnumDescriptor& type);

}  // namespace salvo
