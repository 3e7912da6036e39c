#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <string_view>

#include "host/formats/text_file.h"

namespace salvo {

/// Replaces `message` with the protobuf JSON in `text`, which may have comments and trailing
/// commas. Throws FileError with the line and the field's path. No error shows the value of a field
/// that has "seed" in its name.
void read_json(std::string_view text, const std::string& file_name,
               google::protobuf::Message& message);

/// The keys of the outermost object, up to the first fault in the text.
[[nodiscard]] std::vector<std::string> top_level_keys(std::string text);

}  // namespace salvo
