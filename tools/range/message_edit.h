// Between a message, the page's JSON for it, and its text in a file.
#pragma once

#include <google/protobuf/message.h>

#include "tools/range/json_document.h"

namespace salvo {

/// By the fields' own names, with each float's shortest digits. It handles the types that a weapon
/// has.
[[nodiscard]] Json json_of(const google::protobuf::Message& message);

/// Makes the object at `path`, which holds `before`, hold `after` with the fewest changes.
void edit_message(JsonDocument& document, const JsonDocument::Path& path,
                  const google::protobuf::Message& before, const google::protobuf::Message& after);

}  // namespace salvo
