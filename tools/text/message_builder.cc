#include "tools/text/message_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/tokens.h"
#include "tools/text/suggestion.h"

namespace salvo {
namespace {

/// Bounded, because protobuf destroys and serializes messages recursively.
constexpr size_t kMaxJsonDepth = 100;

const google::protobuf::FieldDescriptor* find_json_field(const google::protobuf::Descriptor& type,
                                                         std::string_view name) {
  for (int i = 0; i < type.field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = type.field(i);
    if (field->name() == name || field->json_name() == name) return field;
  }
  return nullptr;
}

}  // namespace

void MessageBuilder::open_object() {
  if (frames_.empty()) {
    push(Frame::Kind::kMessage, &root_, nullptr);
    return;
  }
  const Slot slot = next_slot();
  if (slot.wants_container && slot.field->is_map()) {
    push(Frame::Kind::kMap, slot.message, slot.field);
    seen_map_keys_.emplace_back();
    return;
  }
  if (slot.wants_container || slot.field->message_type() == nullptr) refuse(slot);
  const google::protobuf::Reflection& reflection = *slot.message->GetReflection();
  push(Frame::Kind::kMessage,
       slot.field->is_repeated() ? reflection.AddMessage(slot.message, slot.field)
                                 : reflection.MutableMessage(slot.message, slot.field),
       nullptr);
}

void MessageBuilder::open_list() {
  const Slot slot = next_slot();
  if (!slot.wants_container || slot.field->is_map()) refuse(slot);
  push(Frame::Kind::kList, slot.message, slot.field);
}

void MessageBuilder::close() {
  if (frames_.back().kind == Frame::Kind::kMap) seen_map_keys_.pop_back();
  seen_fields_.resize(frames_.back().first_seen);
  frames_.pop_back();
  if (!frames_.empty()) end_value();
}

void MessageBuilder::key(std::string_view name) {
  if (frames_.back().kind == Frame::Kind::kMap) {
    begin_map_entry(name);
  } else {
    begin_field(name);
  }
}

void MessageBuilder::scalar(JsonScalar value) {
  const Slot slot = next_slot();
  if (slot.wants_container) refuse(slot);
  store(value, slot);
  end_value();
}

void MessageBuilder::null() {
  if (frames_.empty() || frames_.back().kind != Frame::Kind::kMessage) refuse(next_slot());
  end_value();
}

std::string MessageBuilder::path() const {
  std::string path;
  for (const Frame& frame : frames_) {
    if (frame.kind == Frame::Kind::kList) {
      path += fmt::format("[{}]", frame.values_read);
    } else if (frame.map_entry != nullptr) {
      path += fmt::format("[{}]", in_secret() ? "..." : excerpt(frame.map_key));
    } else if (frame.kind == Frame::Kind::kMessage && frame.field != nullptr) {
      path.append(path.empty() ? "" : ".").append(frame.field->name());
    }
  }
  return path;
}

MessageBuilder::Slot MessageBuilder::next_slot() const {
  if (frames_.empty()) {
    throw JsonMismatch(fmt::format("expected an object {{...}} with the fields of {}",
                                   root_.GetDescriptor()->name()));
  }
  const Frame& frame = frames_.back();
  if (frame.kind == Frame::Kind::kList) return {frame.message, frame.field, false};
  if (frame.kind == Frame::Kind::kMap) {
    return {frame.map_entry, frame.field->message_type()->map_value(), false};
  }
  if (const google::protobuf::OneofDescriptor* oneof = frame.field->real_containing_oneof()) {
    if (const auto* rival =
            frame.message->GetReflection()->GetOneofFieldDescriptor(*frame.message, oneof)) {
      throw JsonMismatch(
          fmt::format("only one of {} and {} may be given", rival->name(), frame.field->name()));
    }
  }
  return {frame.message, frame.field, frame.field->is_repeated()};
}

bool MessageBuilder::in_secret() const {
  return std::any_of(frames_.begin(), frames_.end(), [](const Frame& frame) {
    return frame.field != nullptr && frame.field->name().find("seed") != std::string::npos;
  });
}

void MessageBuilder::refuse(const Slot& slot) {
  if (!slot.wants_container) throw JsonMismatch("expected " + expected_json(*slot.field));
  throw JsonMismatch(slot.field->is_map() ? "expected an object {...} of keys and their values"
                                          : "expected a list [...]");
}

void MessageBuilder::push(Frame::Kind kind, google::protobuf::Message* message,
                          const google::protobuf::FieldDescriptor* field) {
  if (frames_.size() == kMaxJsonDepth) {
    throw JsonMismatch(fmt::format("nested more than {} deep", kMaxJsonDepth));
  }
  frames_.push_back({kind, message, field, seen_fields_.size()});
}

void MessageBuilder::store(JsonScalar value, const Slot& slot) {
  try {
    store_scalar(value, *slot.field, *slot.message);
  } catch (const JsonMismatch& mismatch) {
    if (in_secret()) throw;
    throw JsonMismatch(fmt::format("found {}, but {}", excerpt(value.text), mismatch.what()));
  }
}

void MessageBuilder::begin_field(std::string_view name) {
  Frame& frame = frames_.back();
  const google::protobuf::Descriptor& type = *frame.message->GetDescriptor();
  frame.field = find_json_field(type, name);
  if (frame.field == nullptr) {
    // A name that lacks its closing quote runs on into its value, which may be a seed.
    if (name.find(':') != std::string_view::npos) {
      throw JsonMismatch("a field's name has a colon in it; close its quote before the colon");
    }
    throw JsonMismatch(fmt::format("{} has no field {}; {}", type.name(), excerpt(name),
                                   suggest_field(name, type)));
  }
  const auto own_fields = seen_fields_.begin() + static_cast<ptrdiff_t>(frame.first_seen);
  if (std::find(own_fields, seen_fields_.end(), frame.field) != seen_fields_.end()) {
    throw JsonMismatch("this field is given twice");
  }
  seen_fields_.push_back(frame.field);
}

void MessageBuilder::begin_map_entry(std::string_view name) {
  Frame& frame = frames_.back();
  frame.map_key = name;
  frame.map_entry = frame.message->GetReflection()->AddMessage(frame.message, frame.field);
  store({JsonScalar::Kind::kString, name},
        {frame.map_entry, frame.field->message_type()->map_key(), false});
  // The entry holds only its key so far, so "1" and "1.0" give the same bytes.
  if (!seen_map_keys_.back().insert(frame.map_entry->SerializePartialAsString()).second) {
    throw JsonMismatch("this key is given twice");
  }
}

void MessageBuilder::end_value() {
  Frame& frame = frames_.back();
  ++frame.values_read;
  frame.map_entry = nullptr;
  if (frame.kind == Frame::Kind::kMessage) frame.field = nullptr;
}

}  // namespace salvo
