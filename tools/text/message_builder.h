#pragma once

#include <google/protobuf/message.h>

#include <set>
#include <string>
#include <vector>

#include "tools/text/json_scalar.h"

namespace salvo {

/// Fills a message from the events of a JSON parser. A step that does not fit the message's type
/// throws a JsonMismatch, after which `path` says where.
class MessageBuilder {
 public:
  explicit MessageBuilder(google::protobuf::Message& root) : root_(root) {}

  void open_object();
  void open_list();
  void close();
  void key(std::string_view name);
  void scalar(JsonScalar value);
  void null();

  /// Such as `shots[3].origin`; empty at the top.
  [[nodiscard]] std::string path() const;

 private:
  /// An open object or list. A map or list is `field` of `message`.
  struct Frame {
    enum class Kind { kMessage, kList, kMap };
    Kind kind;
    google::protobuf::Message* message;
    const google::protobuf::FieldDescriptor* field =
        nullptr;                                     ///< In a message: the field being read.
    size_t first_seen = 0;                           ///< Its start in `seen_fields_`.
    google::protobuf::Message* map_entry = nullptr;  ///< The key being read.
    std::string map_key;
    size_t values_read = 0;
  };

  /// Where the next value goes.
  struct Slot {
    google::protobuf::Message* message;
    const google::protobuf::FieldDescriptor* field;
    bool wants_container;  ///< The whole of a list or map, as opposed to one value.
  };

  [[nodiscard]] Slot next_slot() const;
  [[nodiscard]] bool in_secret() const;
  [[noreturn]] static void refuse(const Slot& slot);
  void push(Frame::Kind kind, google::protobuf::Message* message,
            const google::protobuf::FieldDescriptor* field);
  void store(JsonScalar value, const Slot& slot);
  void begin_field(std::string_view name);
  void begin_map_entry(std::string_view name);
  void end_value();

  google::protobuf::Message& root_;
  std::vector<Frame> frames_;
  std::vector<const google::protobuf::FieldDescriptor*> seen_fields_;
  std::vector<std::set<std::string>> seen_map_keys_;
};

}  // namespace salvo
