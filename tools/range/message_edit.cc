#include "tools/range/message_edit.h"

namespace salvo {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Path = JsonDocument::Path;

/// `index` is -1 unless the field is repeated.
Json value_json(const Message& message, const FieldDescriptor* field, int index = -1) {
  const auto& reflection = *message.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return json_of(index < 0 ? reflection.GetMessage(message, field)
                               : reflection.GetRepeatedMessage(message, field, index));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return json_of(index < 0 ? reflection.GetFloat(message, field)
                               : reflection.GetRepeatedFloat(message, field, index));
    case FieldDescriptor::CPPTYPE_UINT32:
      return reflection.GetUInt32(message, field);
    case FieldDescriptor::CPPTYPE_BOOL:
      return reflection.GetBool(message, field);
    case FieldDescriptor::CPPTYPE_ENUM:
      return std::string(reflection.GetEnum(message, field)->name());
    default:
      return reflection.GetString(message, field);
  }
}

Json field_json(const Message& message, const FieldDescriptor* field) {
  if (!field->is_repeated()) return value_json(message, field);
  const auto& reflection = *message.GetReflection();
  std::map<std::string, Json> entries;
  Json list = Json::array();
  for (int n = 0; n < reflection.FieldSize(message, field); ++n) {
    if (!field->is_map()) {
      list.push_back(value_json(message, field, n));
      continue;
    }
    const Message& entry = reflection.GetRepeatedMessage(message, field, n);
    entries[value_json(entry, field->message_type()->map_key())] =
        value_json(entry, field->message_type()->map_value());
  }
  return field->is_map() ? Json(entries) : list;
}

Path extended(Path path, size_t place) {
  path.push_back(place);
  return path;
}

class MessageEditor {
 public:
  explicit MessageEditor(JsonDocument& document) : document_(document) {}

  void edit_fields(const Path& path, const Descriptor& type, const Json& before,
                   const Json& after) {
    for (int n = 0; n < type.field_count(); ++n) {
      const FieldDescriptor& field = *type.field(n);
      const std::string name(field.name());
      const Json old_value = before.value(name, Json());
      Json new_value = after.value(name, Json());
      if (old_value == new_value) continue;
      std::optional<size_t> place = document_.find(path, name);
      if (!place) place = document_.find(path, field.json_name());
      // A number that was turned down to zero stays in the file.
      if (new_value.is_null() && field.cpp_type() == FieldDescriptor::CPPTYPE_FLOAT &&
          !field.has_presence() && !field.is_repeated())
        new_value = 0;
      if (place && !old_value.is_null() && new_value.is_structured()) {
        edit_inside(extended(path, *place), field, old_value, new_value);
      } else {
        set_member(path, place, name, new_value);
      }
    }
  }

 private:
  void set_member(const Path& object, std::optional<size_t> place, const std::string& key,
                  const Json& value) {
    if (!place) return document_.add_member(object, key, value);
    if (value.is_null()) return document_.remove(object, *place);
    document_.replace(extended(object, *place), value);
  }

  void edit_inside(const Path& path, const FieldDescriptor& field, const Json& before,
                   const Json& after) {
    if (field.is_map()) {
      Json keys = before;
      keys.update(after);
      for (const auto& [key, value] : keys.items()) {
        if (before.value(key, Json()) != after.value(key, Json()))
          set_member(path, document_.find(path, key), key, after.value(key, Json()));
      }
    } else if (field.is_repeated()) {
      edit_list(path, field, before, after);
    } else {
      edit_fields(path, *field.message_type(), before, after);
    }
  }

  /// The entries that are the same at the end are left alone, so comments stay with theirs.
  void edit_list(const Path& path, const FieldDescriptor& field, const Json& before,
                 const Json& after) {
    size_t old_end = before.size();
    size_t new_end = after.size();
    for (; old_end > 0 && new_end > 0 && before[old_end - 1] == after[new_end - 1]; --old_end)
      --new_end;
    for (size_t n = 0; n < new_end; ++n) {
      if (n >= old_end) {
        document_.insert_entry(path, n, after[n]);
      } else if (field.message_type() != nullptr) {
        edit_fields(extended(path, n), *field.message_type(), before[n], after[n]);
      } else if (before[n] != after[n]) {
        document_.replace(extended(path, n), after[n]);
      }
    }
    for (size_t n = new_end; n < old_end; ++n) document_.remove(path, new_end);
  }

  JsonDocument& document_;
};

}  // namespace

Json json_of(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  Json json = Json::object();
  for (const FieldDescriptor* field : fields)
    json[std::string(field->name())] = field_json(message, field);
  return json;
}

void edit_message(JsonDocument& document, const Path& path, const Message& before,
                  const Message& after) {
  MessageEditor(document).edit_fields(path, *before.GetDescriptor(), json_of(before),
                                      json_of(after));
}

}  // namespace salvo
