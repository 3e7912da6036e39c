#include "service/engine/read_setup.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "service/engine/read_weapon.h"

namespace salvo {
namespace {

constexpr Range kRadius{0, kMaxCoordinate, true};

using ByteTally = std::shared_ptr<std::atomic<size_t>>;

/// The same object, which counts toward `tally` for as long as anyone holds it.
template <class T>
std::shared_ptr<const T> tallied(std::shared_ptr<const T> object, size_t bytes, ByteTally tally) {
  *tally += bytes;
  const T* const address = object.get();
  return {address, [held = std::move(object), bytes, tally = std::move(tally)](const T*) mutable {
            held.reset();
            *tally -= bytes;
          }};
}

// A number takes at least a byte on the wire, and a name is held twice.

size_t bytes_of_body(const v1::Body& message, size_t wire_bytes) {
  return 1024 + message.parts_size() * (sizeof(PartSpec) + sizeof(Part)) + 3 * wire_bytes;
}

size_t bytes_of_setup(const v1::Setup& message) {
  constexpr size_t kBytesPerName = 512;
  size_t bytes =
      message.voxels_size() * 4 * sizeof(Voxel) + message.materials_size() * kBytesPerName;
  for (const auto& [name, weapon] : message.weapons()) {
    bytes += 2 * sizeof(WeaponSpec) + 2 * kBytesPerName + 8 * weapon.ByteSizeLong() +
             weapon.zone_multipliers_size() * kBytesPerName / 4;
  }
  return bytes;
}

Shape read_shape(const v1::Part& part, const Field& at) {
  if (part.has_sphere()) {
    const Field here = at.field("sphere");
    const Vec3 center = checked(part.sphere().center(), kCoordinate, here.field("center"));
    return sphere_shape(center, checked(part.sphere().radius(), kRadius, here.field("radius")));
  }
  if (part.has_capsule()) {
    const Field here = at.field("capsule");
    const Vec3 a = checked(part.capsule().a(), kCoordinate, here.field("a"));
    const Vec3 b = checked(part.capsule().b(), kCoordinate, here.field("b"));
    return capsule_shape(a, b, checked(part.capsule().radius(), kRadius, here.field("radius")));
  }
  if (!part.has_box()) at.refuse("needs a sphere, capsule, box or mesh");
  const Field here = at.field("box");
  const Vec3 center = checked(part.box().center(), kCoordinate, here.field("center"));
  const Vec3 half = checked(part.box().half_extents(), kSize, here.field("half_extents"));
  if (is_zero(half)) here.field("half_extents").refuse("must not be all zero");
  return box_shape(center, half, checked(part.box().rotation(), here.field("rotation")));
}

PartSpec read_part(const Context& context, const v1::Part& message, const Field& at) {
  PartSpec part;
  if (message.has_mesh()) {
    part.mesh = context.meshes.get(message.mesh(), at.field("mesh"));
  } else {
    part.shape = read_shape(message, at);
  }
  check_enum(v1::Role_IsValid(message.role()), message.role(), at.field("role"));
  part.role = static_cast<Role>(message.role());
  if (message.has_damage_multiplier()) {
    part.damage_multiplier =
        checked(message.damage_multiplier(), kFactor, at.field("damage_multiplier"));
  }
  part.critical = message.critical();
  part.major = message.major();
  part.yields = message.yields();
  check_name(message.name(), at.field("name"));
  check_name(message.material(), at.field("material"));
  part.material = message.material();
  check_name(message.zone(), at.field("zone"));
  part.zone = message.zone();
  return part;
}

SharedBody read_body(const Context& context, const v1::Body& message, std::string source,
                     const Field& at) {
  check_count(message.parts_size(), context.limits.parts, at.field("parts"));
  std::vector<PartSpec> parts;
  parts.reserve(message.parts_size());
  for (int i = 0; i < message.parts_size(); ++i)
    parts.push_back(read_part(context, message.parts(i), at.item("parts", i)));
  std::optional<Aabb> bounds;
  if (message.has_bounds()) {
    const Field here = at.field("bounds");
    const Aabb box{checked(message.bounds().min(), kCoordinate, here.field("min")),
                   checked(message.bounds().max(), kCoordinate, here.field("max"))};
    if (!is_zero(min(box.high - box.low, Vec3{})))
      here.field("max").refuse("must not be below min");
    bounds = box;
  }
  return std::make_shared<const Body>(std::move(parts), bounds,
                                      checked(message.eye(), kCoordinate, at.field("eye")),
                                      std::move(source));
}

Material read_material(const v1::Material& message, const Field& at) {
  Material material{kNoMaterial, checked(message.surface_cost(), kAmount, at.field("surface_cost")),
                    checked(message.depth_cost(), kAmount, at.field("depth_cost")), Passage::kStops,
                    message.see_through()};
  if (message.has_surface_cost()) material.passage = Passage::kSheet;
  if (message.has_depth_cost()) material.passage = Passage::kSolid;
  return material;
}

Voxel read_voxel(const v1::Voxel& message, const Field& at) {
  return {{{message.x(), message.y(), message.z()}},
          checked(message.sides(), {0, 63}, at.field("sides")),
          checked(message.edges(), {0, 4095}, at.field("edges")),
          message.core()};
}

Rules read_rules(const v1::Setup& message, const Field& at) {
  const v1::Space& space = message.space();
  check_enum(v1::UpAxis_IsValid(space.up()), space.up(), at.field("space").field("up"));
  check_enum(v1::FriendlyFire_IsValid(message.friendly_fire()), message.friendly_fire(),
             at.field("friendly_fire"));
  Rules rules;
  rules.space = {space.up() == v1::UP_AXIS_Z, space.left_handed()};
  rules.friendly_fire = static_cast<FriendlyFire>(message.friendly_fire());
  if (message.has_voxel_size()) {
    rules.voxel_size =
        checked(message.voxel_size(), {1e-6F, kMaxCoordinate}, at.field("voxel_size"));
  }
  rules.wind = checked(message.wind(), kVelocity, at.field("wind"));
  rules.seed = message.seed();
  rules.recoil_seed = message.has_recoil_seed() ? message.recoil_seed() : message.seed();
  return rules;
}

/// Field by field, so that a level is not copied only to be dropped.
v1::Setup without_bodies_and_meshes(const v1::Setup& whole) {
  v1::Setup rest;
  *rest.mutable_space() = whole.space();
  rest.set_level(whole.level());
  *rest.mutable_materials() = whole.materials();
  *rest.mutable_weapons() = whole.weapons();
  rest.set_seed(whole.seed());
  if (whole.has_recoil_seed()) rest.set_recoil_seed(whole.recoil_seed());
  if (whole.has_max_rewind_seconds()) rest.set_max_rewind_seconds(whole.max_rewind_seconds());
  rest.set_friendly_fire(whole.friendly_fire());
  if (whole.has_voxel_size()) rest.set_voxel_size(whole.voxel_size());
  *rest.mutable_voxels() = whole.voxels();
  *rest.mutable_wind() = whole.wind();
  rest.set_match_name(whole.match_name());
  return rest;
}

/// Calls `read(name, message, field)` for each entry of a map, in order of name.
template <class Map, class Read>
void read_named(const Context& context, const Map& map, const char* name, const Field& at,
                Read read) {
  check_count(map.size(), context.limits.names, at.field(name));
  for (const auto* entry : sorted_entries(map)) {
    count_steps(kStepsPerCheck / 8);
    const Field here = at.entry(name, entry->first);
    if (entry->first.empty()) here.refuse("needs a name");
    check_name(entry->first, here);
    read(entry->first, entry->second, here);
  }
}

}  // namespace

std::string stable_bytes(const google::protobuf::MessageLite& message) {
  std::string bytes(message.ByteSizeLong(), '\0');
  google::protobuf::io::ArrayOutputStream array(bytes.data(), static_cast<int>(bytes.size()));
  google::protobuf::io::CodedOutputStream stream(&array);
  stream.SetSerializationDeterministic(true);
  message.SerializeWithCachedSizes(&stream);
  stream.Trim();
  return bytes;
}

LoadedSetup::LoadedSetup(const Context& context, const v1::Setup& message,
                         const LoadedSetup* earlier)
    : match_name_(message.match_name()),
      tally_(earlier != nullptr ? earlier->tally_ : std::make_shared<std::atomic<size_t>>()) {
  const Field root;
  const Field at = root.field("setup");
  check_name(match_name_, at.field("match_name"));
  add_meshes(context, message.meshes(), "meshes", at);

  SetupSpec spec{read_rules(message, at)};
  if (message.has_max_rewind_seconds()) {
    spec.max_rewind_seconds =
        checked(message.max_rewind_seconds(), kDuration, at.field("max_rewind_seconds"));
  }
  if (!message.level().empty()) spec.level = context.meshes.get(message.level(), at.field("level"));
  read_named(context, message.materials(), "materials", at,
             [&](const std::string& name, const v1::Material& material, const Field& here) {
               spec.materials[name] = read_material(material, here);
             });
  read_named(context, message.weapons(), "weapons", at,
             [&](const std::string& name, const v1::Weapon& weapon, const Field& here) {
               spec.weapons[name] = read_weapon(weapon, here);
             });
  for (int i = 0; i < message.voxels_size(); ++i)
    spec.voxels.push_back(read_voxel(message.voxels(i), at.item("voxels", i)));
  setup_ = tallied(std::make_shared<const Setup>(std::move(spec)), bytes_of_setup(message), tally_);
  add_bodies(context, message.bodies(), "bodies", at, earlier);
}

void LoadedSetup::keep_source(const v1::Setup& message) {
  auto source =
      std::make_shared<const std::string>(stable_bytes(without_bodies_and_meshes(message)));
  source_ = tallied(source, source->size(), tally_);
}

void LoadedSetup::add_meshes(const Context& context, const Meshes& meshes, const char* name,
                             const Field& at) {
  check_count(meshes.size(), context.limits.names, at.field(name));
  for (int i = 0; i < meshes.size(); ++i)
    meshes_.push_back(context.meshes.put(meshes[i], at.item(name, i)).mesh);
}

void LoadedSetup::add_bodies(const Context& context, const Bodies& bodies, const char* name,
                             const Field& at, const LoadedSetup* earlier) {
  const auto add = [&](const std::string& key, const v1::Body& body, const Field& here) {
    std::string source = body.SerializeAsString();
    const SharedBody* const same = earlier != nullptr ? earlier->find_body(key) : nullptr;
    const size_t bytes = bytes_of_body(body, source.size());
    if (same != nullptr && (*same)->source() == source) {
      bodies_[key] = *same;
    } else {
      bodies_[key] = tallied(read_body(context, body, std::move(source), here), bytes, tally_);
    }
  };
  read_named(context, bodies, name, at, add);
  size_t count = bodies_.size();
  if (is_layer()) {
    count = base_->bodies_.size() + std::ranges::count_if(bodies_, [&](const auto& entry) {
              return !base_->bodies_.contains(entry.first);
            });
  }
  check_count(count, context.limits.names, at.field(name));
}

void LoadedSetup::absorb(LoadedSetup& layer) noexcept {
  for (const auto& [name, known] : layer.bodies_) bodies_.erase(name);
  bodies_.merge(layer.bodies_);
}

ByName<SharedBody> LoadedSetup::all_bodies() const {
  ByName<SharedBody> all = bodies_;
  if (is_layer()) all.insert(base_->bodies_.begin(), base_->bodies_.end());
  return all;
}

const SharedBody* LoadedSetup::find_body(const std::string& name) const {
  const auto found = bodies_.find(name);
  if (found != bodies_.end()) return &found->second;
  return is_layer() ? base_->find_body(name) : nullptr;
}

}  // namespace salvo
