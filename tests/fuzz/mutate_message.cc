#include "tests/fuzz/mutate_message.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/reflection.h>

#include <bit>

#include "salvo/v1/service.pb.h"
#include "service/engine/mesh_store.h"

namespace salvo::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

/// The ends of the API's ranges, and where floats misbehave.
constexpr double kEdgeNumbers[] = {
    0,   1e-45, 1e-38, 1e-20,  1e-6, 0.001, 0.5, 1,    2,    10,           45,       90, 100,
    180, 360,   3600,  0x1p24, 1e6,  1e8,   1e9, 1e12, 1e20, 3.4028234e38, INFINITY, NAN};
constexpr uint64_t kEdgeCounts[] = {0,  1,  2,    3,    7,         8,          63,
                                    64, 65, 4095, 4096, INT32_MAX, UINT32_MAX, UINT64_MAX};

template <class Number>
Number changed(Number value, Random& random) {
  const auto way = random() % 8;
  if constexpr (std::is_floating_point_v<Number>) {
    const Number sign = random() % 4 == 0 ? -1 : 1;
    const Number noise = std::uniform_real_distribution<Number>(-1, 1)(random);
    if (way < 3) return sign * static_cast<Number>(pick(kEdgeNumbers, random));
    if (way == 3) return std::nextafter(value, noise * std::numeric_limits<Number>::max());
    if (way == 4) return sign * std::round(value);
    return way == 5 ? value * std::exp2(8 * noise) : value + noise;
  } else {
    if (way < 2) return static_cast<Number>(pick(kEdgeCounts, random));
    return static_cast<Number>(way < 5 ? static_cast<uint64_t>(value) + random() % 3 - 1
                                       : random() % 32);
  }
}

/// All that a message holds, itself too.
struct Inventory {
  std::vector<Message*> messages;
  std::vector<std::string> strings = {""};

  void add(Message& message) {
    messages.push_back(&message);
    const Reflection& reflection = *message.GetReflection();
    std::vector<const FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->message_type() == nullptr) {
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING && !field->is_repeated())
          strings.push_back(reflection.GetString(message, field));
      } else if (!field->is_repeated()) {
        add(*reflection.MutableMessage(&message, field));
      } else {
        for (int i = 0; i < reflection.FieldSize(message, field); ++i)
          add(*reflection.MutableRepeatedMessage(&message, field, i));
      }
    }
  }
};

/// Sets a field or one of its entries, or adds an entry.
void change_value(Message& message, const FieldDescriptor* field, const Inventory& all,
                  Random& random) {
  const Reflection& r = *message.GetReflection();
  const int size = field->is_repeated() ? r.FieldSize(message, field) : 0;
  const int index = size > 0 && random() % 4 != 0 ? static_cast<int>(random() % size) : -1;
  const auto change = [&]<class Value, class Got>(
                          Got (Reflection::*get)(const Message&, const FieldDescriptor*) const,
                          void (Reflection::*set)(Message*, const FieldDescriptor*, Value) const,
                          auto make) {
    if (!field->is_repeated()) return (r.*set)(&message, field, make((r.*get)(message, field)));
    const auto entries = r.GetMutableRepeatedFieldRef<Value>(&message, field);
    if (index >= 0) return entries.Set(index, make(entries.Get(index)));
    // Rays, vertices and poses come in groups.
    constexpr int kGroupSizes[] = {1, 3, 6, 7};
    for (int left = pick(kGroupSizes, random); left > 0; --left)
      entries.Add(size > 0 ? entries.Get(static_cast<int>(random() % size)) : make(Value{}));
  };
  const auto number = [&](auto value) { return changed(value, random); };
  const auto text = [&](std::string value) {
    if (random() % 4 != 0) return pick(all.strings, random);
    mutate_bytes(value);
    return value;
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_FLOAT:
      return change(&Reflection::GetFloat, &Reflection::SetFloat, number);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return change(&Reflection::GetDouble, &Reflection::SetDouble, number);
    case FieldDescriptor::CPPTYPE_INT32:
      return change(&Reflection::GetInt32, &Reflection::SetInt32, number);
    case FieldDescriptor::CPPTYPE_INT64:
      return change(&Reflection::GetInt64, &Reflection::SetInt64, number);
    case FieldDescriptor::CPPTYPE_UINT32:
      return change(&Reflection::GetUInt32, &Reflection::SetUInt32, number);
    case FieldDescriptor::CPPTYPE_UINT64:
      return change(&Reflection::GetUInt64, &Reflection::SetUInt64, number);
    case FieldDescriptor::CPPTYPE_BOOL:
      return change(&Reflection::GetBool, &Reflection::SetBool, std::logical_not<>());
    case FieldDescriptor::CPPTYPE_ENUM:
      return change(&Reflection::GetEnumValue, &Reflection::SetEnumValue,
                    [&](int /*value*/) { return static_cast<int>(random() % 5); });
    case FieldDescriptor::CPPTYPE_STRING:
      return change(&Reflection::GetString, &Reflection::SetString, text);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  // A copy of another message of its type, if there is one.
  std::vector<const Message*> kin;
  for (const Message* other : all.messages) {
    if (other->GetDescriptor() == field->message_type()) kin.push_back(other);
  }
  const std::string bytes = kin.empty() ? "" : pick(kin, random)->SerializePartialAsString();
  (field->is_repeated() ? r.AddMessage(&message, field) : r.MutableMessage(&message, field))
      ->ParsePartialFromString(bytes);
}

void change_field(Message& message, const Inventory& all, Random& random) {
  const int field_count = message.GetDescriptor()->field_count();
  if (field_count == 0) return;
  const FieldDescriptor* field =
      message.GetDescriptor()->field(static_cast<int>(random() % field_count));
  const Reflection& reflection = *message.GetReflection();
  if (random() % 6 != 0) return change_value(message, field, all, random);
  const int size = field->is_repeated() ? reflection.FieldSize(message, field) : 0;
  if (size == 0 || random() % 4 == 0) return reflection.ClearField(&message, field);
  reflection.SwapElements(&message, field, static_cast<int>(random() % size), size - 1);
  if (random() % 2 == 0) reflection.RemoveLast(&message, field);
}

void name_own_meshes(v1::Setup& setup, Random& random) {
  std::vector<std::string> ids;
  try {
    for (const v1::Mesh& mesh : setup.meshes())
      ids.push_back(mesh_id(read_mesh(mesh, kMaxMeshTriangles, {})));
  } catch (const RequestError&) {
    return;
  }
  const auto fix = [&](std::string& id) {
    if (!ids.empty() && !id.empty() && std::ranges::count(ids, id) == 0) id = pick(ids, random);
  };
  fix(*setup.mutable_level());
  for (auto& [name, body] : *setup.mutable_bodies()) {
    for (v1::Part& part : *body.mutable_parts()) {
      if (part.has_mesh()) fix(*part.mutable_mesh());
    }
  }
}

}  // namespace

void mutate_message(Message& message, Random& random) {
  for (auto changes = 1 + random() % 2; changes > 0; --changes) {
    Inventory all;
    all.add(message);
    // By type first, or nearly every change would be to a Vec3.
    std::map<std::string, std::vector<Message*>> by_type;
    for (Message* each : all.messages)
      by_type[std::string(each->GetDescriptor()->name())].push_back(each);
    const auto type = std::next(by_type.begin(), static_cast<int>(random() % by_type.size()));
    change_field(*pick(random() % 3 == 0 ? all.messages : type->second, random), all, random);
  }
  const FieldDescriptor* setup = message.GetDescriptor()->FindFieldByName("setup");
  if (setup != nullptr && message.GetReflection()->HasField(message, setup) && random() % 16 != 0) {
    name_own_meshes(
        *static_cast<v1::Setup*>(message.GetReflection()->MutableMessage(&message, setup)), random);
  }
}

void mutate_as(Message&& scratch, std::string& bytes, Random& random) {
  if (!scratch.ParseFromString(bytes)) return mutate_bytes(bytes);
  mutate_message(scratch, random);
  bytes = ordered_bytes(scratch);
}

std::string ordered_bytes(const Message& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream output(&stream);
    output.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&output);
  }
  return bytes;
}

}  // namespace salvo::fuzz
