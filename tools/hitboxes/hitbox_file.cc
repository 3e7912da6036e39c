#include "tools/hitboxes/hitbox_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include "host/formats/tokens.h"
#include "kernels/geometry/aabb.h"
#include "tools/text/json_reader.h"

namespace salvo {
namespace {

/// No call takes this file, so its type is not among the API's protos.
constexpr const char* kHitboxFileSchema = R"(
  name: "hitbox_file.proto" syntax: "proto3" dependency: "salvo/v1/world.proto"
  message_type {
    name: "HitboxFile"
    field { name: "space" number: 1 type_name: ".salvo.v1.Space" }
    field { name: "body" number: 2 type_name: ".salvo.v1.Body" }
    field { name: "bones" number: 3 type: TYPE_STRING label: LABEL_REPEATED }
    field { name: "part_poses" number: 4 type: TYPE_FLOAT label: LABEL_REPEATED }
  })";

std::string vector_json(Vec3 v) {
  return fmt::format(R"({{"x": {:.6g}, "y": {:.6g}, "z": {:.6g}}})", v.x, v.y, v.z);
}

const char* mark_json(BoneKind kind) {
  using enum BoneKind;
  if (kind == kHead) return R"(, "critical": true)";
  if (kind == kSpine) return R"(, "major": true)";
  return kind == kUpperArm || kind == kForearm || kind == kHand ? R"(, "yields": true)" : "";
}

}  // namespace

std::string hitbox_file_text(const std::vector<BoneHitbox>& hitboxes, Space space) {
  std::vector<std::string> parts;
  std::vector<std::string> bones;
  std::vector<std::string> poses;
  Aabb bounds = empty_aabb();
  std::optional<Vec3> eye;
  for (const auto& [bone, kind, pose, a, b, radius] : hitboxes) {
    bones.push_back(json_string(bone));
    parts.push_back(
        fmt::format(R"({{"name": {}, "capsule": {{"a": {}, "b": {}, "radius": {:.6g}}}{}}})",
                    bones.back(), vector_json(a), vector_json(b), radius, mark_json(kind)));
    const auto [at, turn] = pose;
    poses.push_back(fmt::format(
        "{:.6g}", fmt::join(std::array{at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w}, ", ")));
    for (const Vec3 end : {a, b})
      bounds = merged(bounds, aabb_around(to_world(pose, end), splat(radius)));
    if (kind == BoneKind::kHead && !eye) eye = to_world(pose, (a + b) * 0.5F);
  }
  return fmt::format(R"({{
  "space": {{"up": "{}", "left_handed": {}}},
  "body": {{
    "parts": [
      {}
    ],
    "bounds": {{"min": {}, "max": {}}},
    "eye": {}
  }},
  "bones": [
    {}
  ],
  "part_poses": [
    {}
  ]
}}
)",
                     space.z_up ? "UP_AXIS_Z" : "UP_AXIS_Y", space.left_handed,
                     fmt::join(parts, ",\n      "), vector_json(bounds.low),
                     vector_json(bounds.high), vector_json(eye.value_or(center(bounds))),
                     fmt::join(bones, ",\n    "), fmt::join(poses, ",\n    "));
}

bool is_hitbox_file(std::string_view text) {
  const auto has = [&](std::string_view key) { return text.find(key) != text.npos; };
  return has(R"("body")") && !has(R"("setup")") && !has(R"("shots")");
}

HitboxFile read_hitbox_file(std::string_view text, const std::string& file_name) {
  namespace pb = google::protobuf;
  pb::FileDescriptorProto schema;
  if (!pb::TextFormat::ParseFromString(kHitboxFileSchema, &schema))
    throw std::logic_error("the schema of hitbox files does not parse");
  pb::DescriptorPool pool(v1::Body::descriptor()->file()->pool());
  const pb::Descriptor& type = *pool.BuildFile(schema)->message_type(0);
  pb::DynamicMessageFactory factory;
  factory.SetDelegateToGeneratedFactory(true);
  const std::unique_ptr<pb::Message> message(factory.GetPrototype(&type)->New());
  read_json(text, file_name, *message);

  const pb::Reflection& fields = *message->GetReflection();
  HitboxFile file;
  file.space.CopyFrom(fields.GetMessage(*message, type.FindFieldByName("space")));
  file.body.CopyFrom(fields.GetMessage(*message, type.FindFieldByName("body")));
  const pb::FieldDescriptor* poses = type.FindFieldByName("part_poses");
  for (int n = 0; n < fields.FieldSize(*message, poses); ++n)
    file.part_poses.push_back(fields.GetRepeatedFloat(*message, poses, n));
  const int bone_count = fields.FieldSize(*message, type.FindFieldByName("bones"));
  if (bone_count != file.body.parts_size()) {
    throw FileError(file_name, fmt::format("bones has {} names for {} parts", bone_count,
                                           file.body.parts_size()));
  }
  return file;
}

}  // namespace salvo
