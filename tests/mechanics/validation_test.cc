#include <set>

#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

/// Valid, and with every message that holds a number.
v1::FireRequest request_with_everything() {
  Yard yard(
      "falloff {} reticle {} spread {ball {}} recoil {pattern {} recovery_seconds: 1 max_degrees: "
      "9 max_bloom: 1}"
      " inertia {weights: 1 lead_seconds: 0} assist {effective_range: 1} tilt {} tactical {}"
      " rounds_per_minute: 1 pierce {} zone_multipliers {key: 'head' value: 1}",
      "weapons {key: 'cone' value {range: 1 spread {cone {}} attachments {modifiers {field: "
      "'damage'}}}}"
      " weapons {key: 'bomb' value {range: 1 rounds_per_minute: 1 projectile {speed: 1 "
      "lifetime_seconds: 1 bounce {}}"
      " blast {radius: 1 falloff {}}}} wind {}"
      " weapons {key: 'fan' value {range: 1 spread {pattern {offsets {}}}}} voxels {}"
      " meshes {positions: [0, 0, 0, 1, 0, 0, 0, 1, 0] indices: [0, 1, 2]}");
  yard.entity(
      2,
      "parts {sphere {center {} radius: 1}} parts {capsule {a {} b {} radius: 1}}"
      " parts {box {center {} half_extents {x: 1} rotation {}}} bounds {min {} max {}} eye {}");
  yard.entity(3, slab(1, 2),
              "pose {position {} rotation {}} eye {} part_poses: [0, 0, 0, 0, 0, 0, 0]");
  return yard.request(
      {"origin {} look {} state {from_offset {} to_offset {} start_aim {}} segment {length: 1}",
       "eye {} view_blend {} velocity {}"});
}

bool is_real(const FieldDescriptor& field) {
  return field.type() == FieldDescriptor::TYPE_FLOAT ||
         field.type() == FieldDescriptor::TYPE_DOUBLE;
}

/// Adds the fields under `type` that are, or lead to, a float or a double.
bool add_real_fields(const Descriptor& type, std::set<std::string>& names) {
  bool any = false;
  for (int n = 0; n < type.field_count(); ++n) {
    const FieldDescriptor& field = *type.field(n);
    if (is_real(field) ||
        (field.message_type() != nullptr && add_real_fields(*field.message_type(), names))) {
      names.emplace(field.full_name());
      any = true;
    }
  }
  return any;
}

/// Overwrites one number of a message, wherever the message is present.
struct Spoiler {
  std::string wanted;  ///< Its path.
  double value = 0;
  std::vector<std::string> paths;
  std::set<std::string> fields;

  void walk(Message& message, const std::string& prefix) {
    const auto& access = *message.GetReflection();
    const Descriptor& type = *message.GetDescriptor();
    const bool is_entry = type.map_key() != nullptr;
    for (int n = is_entry ? 1 : 0; n < type.field_count(); ++n) {
      const FieldDescriptor* field = type.field(n);
      const bool nested = field->message_type() != nullptr;
      if (!nested && !is_real(*field)) continue;
      int count = 1;
      if (field->is_repeated()) count = access.FieldSize(message, field);
      if (nested && !field->is_repeated() && !access.HasField(message, field)) count = 0;
      for (int at = 0; at < count; ++at) {
        fields.emplace(field->full_name());
        std::string path =
            is_entry ? fmt::format("{}[\"{}\"]", prefix, access.GetString(message, type.field(0)))
                     : prefix + (prefix.empty() ? "" : ".") + std::string(field->name());
        if (field->is_repeated() && !field->is_map()) path += fmt::format("[{}]", at);
        if (nested) {
          walk(field->is_repeated() ? *access.MutableRepeatedMessage(&message, field, at)
                                    : *access.MutableMessage(&message, field),
               path);
          continue;
        }
        paths.push_back(path);
        if (path == wanted) overwrite(message, field, at);
      }
    }
  }

  void overwrite(Message& message, const FieldDescriptor* field, int at) const {
    const auto& access = *message.GetReflection();
    if (field->is_repeated()) {
      access.SetRepeatedFloat(&message, field, at, static_cast<float>(value));
    } else if (field->type() == FieldDescriptor::TYPE_FLOAT) {
      access.SetFloat(&message, field, static_cast<float>(value));
    } else {
      access.SetDouble(&message, field, value);
    }
  }
};

Spoiler survey() {
  v1::FireRequest request = request_with_everything();
  Spoiler spoiler;
  spoiler.walk(request, "");
  return spoiler;
}

TEST(Validation, RefusesEveryNumberByItsPathIfItIsNotFiniteOrIsHuge) {
  const v1::FireRequest valid = request_with_everything();
  ASSERT_EQ(error_for(valid), "");
  const Spoiler all = survey();
  std::set<std::string> expected;
  add_real_fields(*v1::FireRequest::descriptor(), expected);
  for (const std::string& name : expected) EXPECT_TRUE(all.fields.contains(name)) << name;

  for (const std::string& path : all.paths) {
    const auto has = [&](const char* text) { return path.find(text) != std::string::npos; };
    const bool any_length = has("aim.") || has("rotation") || has("look[") ||
                            (has("part_poses") && path[path.size() - 2] > '2');
    for (const double value : {std::nan(""), HUGE_VAL, -HUGE_VAL, 3e38, -3e38}) {
      v1::FireRequest request = valid;
      Spoiler{path, value}.walk(request, "");
      const std::string error = error_for(request);
      const std::string named = path.starts_with("shots[") ? path.substr(9) : path;
      EXPECT_TRUE(any_length && std::isfinite(value) ? error.empty()
                                                     : error.starts_with(named + " must be"))
          << path << " = " << value << ": " << error;
    }
  }
}

TEST(Attachments, ReachEveryNumberOfAWeaponAndTheResultIsValidated) {
  std::vector<std::string> paths = survey().paths;
  const std::string gun = "setup.weapons[\"gun\"].";
  paths.insert(paths.end(), {gun + "pellets", gun + "inertia.window", gun + "pierce.count"});
  int tried = 0;
  for (const std::string& path : paths) {
    const size_t name_end = path.find("\"].");
    std::string field = path.substr(name_end + 3);
    if (field.starts_with("zone_multipliers")) field = "zone_multipliers.head";
    const bool own = path.starts_with(gun) || field.starts_with("spread") ||
                     path.starts_with("setup.weapons[\"bomb\"].");
    if (!own) continue;
    const size_t name_start = path.find('"') + 1;
    v1::FireRequest request = request_with_everything();
    merge("attachments {modifiers {field: '" + field + "' add: -1000}}",
          request.mutable_setup()->mutable_weapons()->at(
              path.substr(name_start, name_end - name_start)));
    EXPECT_TRUE(error_for(request).starts_with(path + " must be")) << error_for(request);
    ++tried;
  }
  EXPECT_GT(tried, 40);
}

void expect_named(const std::string& error, const std::string& path) {
  EXPECT_TRUE(error.starts_with(path + " ")) << path << ": " << error;
}

TEST(Validation, RefusesAWeaponThatMakesNoSense) {
  const std::pair<const char*, const char*> faults[] = {
      {"range: 0", "range"},
      {"damage: -1", "damage"},
      {"pellets: 0", "pellets"},
      {"pellets: 4097", "pellets"},
      {"falloff {distance: 2} falloff {distance: 2}", "falloff[1].distance"},
      {"spread {cone {half_angle_degrees: 180.1}}", "spread.cone.half_angle_degrees"},
      {"pellets: 2 spread {pattern {offsets {}}}", "spread.pattern.offsets"},
      {"recoil {}", "recoil.recovery_seconds"},
      {"recoil {bottom_degrees: 1}", "recoil.bottom_degrees"},
      {"recoil {left_degrees: 1}", "recoil.left_degrees"},
      {"recoil {right_degrees: -1}", "recoil.right_degrees"},
      {"inertia {window: 65}", "inertia.window"},
      {"inertia {weights: [1, 0]}", "inertia.weights[1]"},
      {"inertia {window: 2 weights: 1}", "inertia.weights"},
      {"inertia {lead_seconds: 11}", "inertia.lead_seconds"},
      {"pierce {count: 64}", "pierce.count"},
      {"pierce {damage_scale: 1.5}", "pierce.damage_scale"},
      {"zone_multipliers {value: 1}", "zone_multipliers[\"\"]"},
      {"assist {}", "assist.effective_range"},
      {"assist {hit_degrees: 90}", "assist.hit_degrees"},
      {"assist {sticky_inner_degrees: 1}", "assist.sticky_inner_degrees"},
      {"assist {effective_range: 2 falloff_range: 1}", "assist.falloff_range"},
      {"tactical {inner_fraction: 0}", "tactical.inner_fraction"},
      {"attachments {modifiers {field: 'tilt.max_degrees'}}", "attachments[0].modifiers[0].field"}};
  for (const auto& [weapon, path] : faults)
    expect_named(error_for(Yard(weapon).request({})),
                 std::string("setup.weapons[\"gun\"].") + path);
}

TEST(Validation, RefusesAWorldThatMakesNoSense) {
  const auto error = [](const char* body, const char* entity = "") {
    return error_for(Yard().entity(2, body, entity).request({}));
  };
  const std::string body = "setup.bodies[\"2\"].";
  expect_named(error("parts {}"), body + "parts[0]");
  expect_named(error("parts {sphere {}}"), body + "parts[0].sphere.radius");
  expect_named(error("parts {box {half_extents {x: 1 y: -1}}}"),
               body + "parts[0].box.half_extents.y");
  expect_named(error("parts {sphere {radius: 1} role: 4}"), body + "parts[0].role");
  expect_named(error("bounds {min {z: 1}}"), body + "bounds.max");
  expect_named(error("", "id: 0"), "snapshots[0].entities[0].id");
  expect_named(error("", "body: 'x'"), "snapshots[0].entities[0].body");
  expect_named(error("", "part_poses: 1"), "snapshots[0].entities[0].part_poses");
  expect_named(error("parts {sphere {radius: 1}}", "disabled_parts: 1"),
               "snapshots[0].entities[0].disabled_parts[0]");
  expect_named(error_for(Yard().entity(2, "").again(2).request({})), "snapshots[0].entities[1].id");
  expect_named(error_for(Yard().snapshot("").snapshot("").request({})), "snapshots[1].time");
  expect_named(error_for(Yard("", "voxels {sides: 64}").request({})), "setup.voxels[0].sides");
}

TEST(Validation, AnswersABadShotWithItsField) {
  std::string long_look;
  for (int n = 0; n < 257; ++n) long_look += "look {} ";
  const std::pair<std::string, const char*> faults[] = {
      {"id: 0", "id"},
      {"weapon: 'x'", "weapon"},
      {"aim {}", "aim"},
      {"target: 9 aim {x: 1}", "target"},
      {"look {} look {}", "look_interval_seconds"},
      {long_look, "look"},
      {"segment {}", "segment.length"},
      {"segment {length: 1 penetration_left: 1}", "segment.penetration_left"},
      {"segment {length: 1 inside: -1}", "segment.inside"},
      {"segment {length: 1 pierced: 64}", "segment.pierced"},
      {"segment {length: 1} eye {}", "segment"},
      {"segment {length: 1} first_length: 1", "segment"}};
  for (const auto& [shot, path] : faults) expect_named(Yard("inertia {}").tell(shot), path);
}

TEST(Validation, HoldsATacticalShotsEyeToTheVoxelLimits) {
  Yard yard("tactical {}", "voxels {x: 50}");
  yard.entity(2, slab(2, 3));
  EXPECT_EQ(yard.fire("target: 2 eye {z: 1}").error(), "");
  expect_named(yard.tell("target: 2 eye {z: 5e6}"), "eye");
  EXPECT_NE(yard.tell("target: 2 eye {z: 1e6}").find("voxel steps"), std::string::npos);
}

TEST(Validation, TheLargestValuesThatPassGiveFiniteResults) {
  Yard yard(
      "range: 1e9 damage: 1e9 penetration: 1e9 pellets: 64 falloff {scale: 1e6} tactical {}"
      " spread {ball {amount: 1e6 vertical_scale: 100}} recoil {top_degrees: 180 recovery_seconds: "
      "1e-45}"
      " assist {pull_degrees: 89 sticky_outer_degrees: 89 effective_range: 1e9 per_ray: true}"
      " tilt {max_degrees: 180 defense_per_distance: 1e9 defense_per_speed: 1e9}",
      "voxel_size: 1e8");
  yard.entity(2, ball(1e8, 1e8, 1e8, 1e8, "major: true damage_multiplier: 1e6"),
              "speed: 1e9 pose {position {x: 1e8}}");
  yard.entity(
      3, ball(0, 0, 0, 1e8, "material: 'flesh' damage_multiplier: 1e6") + ball(0, 0, 0, 1e-45));
  const v1::ShotResult result = yard.fire(
      "target: 2 controller: true origin {x: -1e8} spread_scale: 100 skill: 1e6 stance: 1e6"
      " focus: 1e6 state {to_offset {up_degrees: 36000} bloom: 100 round: 4294967295}");
  const std::string text = protobuf_text(result);
  EXPECT_GT(result.hits_size(), 0) << text;
  EXPECT_EQ(text.find("nan"), std::string::npos) << text;
  EXPECT_EQ(text.find("inf"), std::string::npos) << text;
}

}  // namespace
}  // namespace salvo::mechanics
