#include "tools/range/firing_range.h"

#include <fmt/format.h>

#include "service/engine/read_weapon.h"
#include "tools/demo/example_weapons.h"
#include "tools/range/field_guide.h"
#include "tools/range/message_edit.h"
#include "tools/range/range_curves.h"
#include "tools/range/range_shots.h"
#include "tools/text/json_reader.h"
#include "tools/verify/describe.h"
#include "tools/web/scene_json.h"

namespace salvo {
namespace {

/// Each error starts with "weapon." and the field's path, by which the page finds its control.
std::pair<v1::Weapon, WeaponSpec> checked_weapon(const Json& call) {
  v1::Weapon weapon;
  try {
    read_json(text_of(call.at("weapon")), "", weapon);
  } catch (const FileError& error) {
    const std::string_view text = error.what();
    throw std::invalid_argument(fmt::format("weapon.{}", text.substr(text.find(": ") + 2)));
  }
  WeaponSpec spec = read_weapon(weapon, Field().field("weapon"));
  return {std::move(weapon), std::move(spec)};
}

}  // namespace

FiringRange::FiringRange(Engine& engine, std::vector<WeaponFile> files, MeshData level,
                         LengthUnit unit)
    : engine_(engine), files_(std::move(files)), unit_(std::move(unit)) {
  if (files_.empty()) {
    for (const ExampleWeapon& example : example_weapons())
      files_.emplace_back(std::string(example.name) + ".json", example.json);
  }
  for (const WeaponFile& file : files_) last_read_.push_back(file.read().setup);

  for (Vec3& position : level.positions) position = position * unit_.per_metre;
  setup_.set_level(engine.put_mesh(upload_of(level)).id());
  level_ = engine.context().meshes.get(setup_.level(), Field());
  layout_ = lay_out_range(*level_, unit_.per_metre);
  if (layout_.dummies.empty()) {
    throw std::runtime_error(
        "the level has no floor with 5 m of clear view: it must be in metres, with Y up");
  }
  *setup_.mutable_materials() = example_setup("", 0).materials();
  for (auto& [name, material] : *setup_.mutable_materials()) {
    if (material.has_depth_cost()) material.set_depth_cost(material.depth_cost() / unit_.per_metre);
  }
  setup_.set_voxel_size(unit_.per_metre);
  setup_.set_max_rewind_seconds(kDuration.high);
  add_dummy_bodies(unit_.per_metre, setup_);
}

PageCalls FiringRange::calls() {
  return {{"open", [this](const Json&) { return opening(); }},
          {"mesh", [this](const Json&) { return mesh_json(level_->data()); }},
          {"files", [this](const Json& call) { return changed_files(call); }},
          {"save", [this](const Json& call) { return save(call); }},
          {"preview",
           [this](const Json& call) {
             return preview_shot(engine_, trial_weapon(call), layout_.dummies, call);
           }},
          {"fire",
           [this](const Json& call) {
             return fire_shot(engine_, trial_weapon(call), layout_.dummies, call);
           }},
          {"curves",
           [this](const Json& call) { return measure_curves(engine_, trial_weapon(call), call); }}};
}

Json FiringRange::opening() const {
  const LoadedSetup loaded(engine_.context(), setup_);
  Scene scene(loaded.setup());
  Snapshots snapshots;
  add_dummy_snapshots(layout_.dummies, unit_.per_metre, 0, kStrafeSeconds, snapshots);
  read_snapshots(snapshots, loaded, engine_.context().limits, scene.history());
  Footage footage;
  for (const v1::Snapshot& snapshot : snapshots) footage.add_frame(scene, snapshot.time());

  Json dummies = Json::array();
  for (const Dummy& dummy : layout_.dummies) {
    constexpr const char* kKinds[] = {"standing", "strafing", "armoured"};
    dummies.push_back(kKinds[static_cast<size_t>(dummy.kind)]);
  }
  Json parts = Json::array();
  for (const v1::Part& part : setup_.bodies().at("armoured").parts()) parts.push_back(part.name());
  return {{"mode", "range"},
          {"fields", field_guide()},
          {"unit", unit_.name},
          {"metre", unit_.per_metre},
          {"assumed_rounds_per_minute", kAssumedRoundsPerMinute},
          {"stage", stage_json(*loaded.setup(), setup_.level())},
          {"eye", json_of(layout_.eye)},
          {"heading_degrees", layout_.heading_degrees},
          {"dummies", dummies},
          {"part_names", parts},
          {"loop_seconds", kStrafeSeconds},
          {"footage", footage.json()}};
}

Json FiringRange::changed_files(const Json& call) {
  const std::scoped_lock lock(mutex_);
  const Json& known = call.at("versions");
  Json list = Json::array();
  for (size_t n = 0; n < files_.size(); ++n) {
    Json& file =
        list.emplace_back(Json{{"name", files_[n].name()}, {"built_in", files_[n].is_built_in()}});
    try {
      const WeaponText text = files_[n].read();
      last_read_[n] = text.setup;
      file["version"] = text.version;
      if (n < known.size() && known[n] == text.version) continue;
      file["weapons"] = Json::array();
      for (const auto* entry : sorted_entries(text.setup.weapons()))
        file["weapons"].push_back({{"name", entry->first}, {"weapon", json_of(entry->second)}});
    } catch (const FileError& error) {
      file["error"] = error.what();
    }
  }
  return list;
}

Json FiringRange::save(const Json& call) {
  const std::scoped_lock lock(mutex_);
  const WeaponFile& file = files_.at(call.at("file"));
  const std::string text =
      file.edited(call.at("version"), call.at("name"), checked_weapon(call).first);
  if (file.is_built_in()) return {{"download", text}};
  file.write(text);
  return Json::object();
}

TrialWeapon FiringRange::trial_weapon(const Json& call) {
  auto [weapon, spec] = checked_weapon(call);
  if (!weapon.has_rounds_per_minute()) {
    weapon.set_rounds_per_minute(kAssumedRoundsPerMinute);
    spec.cadence.round_seconds = 60 / kAssumedRoundsPerMinute;
  }
  TrialWeapon trial{setup_, std::move(spec), unit_.per_metre};
  (*trial.setup.mutable_weapons())[kTrialWeapon] = std::move(weapon);

  const std::scoped_lock lock(mutex_);
  const v1::Setup& own = last_read_.at(call.at("file"));
  for (const auto& [name, material] : own.materials())
    (*trial.setup.mutable_materials())[name] = material;
  v1::Vec3& wind = *trial.setup.mutable_wind() = own.wind();
  if (own.space().up() == v1::UP_AXIS_Z) {
    wind.set_y(own.wind().z());
    wind.set_z(own.wind().y());
  }
  return trial;
}

}  // namespace salvo
