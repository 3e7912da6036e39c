#pragma once

#include <google/protobuf/message.h>

#include <stdexcept>
#include <string_view>

namespace salvo {

/// A JSON number, string, true or false, as it was written, with escapes resolved.
struct JsonScalar {
  enum class Kind { kNumber, kString, kBool };
  Kind kind;
  std::string_view text;
};

/// JSON that does not suit the message it is read into.
class JsonMismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What one value of a field looks like in JSON, such as "true or false".
[[nodiscard]] std::string expected_json(const google::protobuf::FieldDescriptor& field);

/// Sets a field, or adds to it if it is repeated. Throws a JsonMismatch that does not repeat the
/// value, which may be secret.
void store_scalar(JsonScalar value, const google::protobuf::FieldDescriptor& field,
                  google::protobuf::Message& message);

}  // namespace salvo
