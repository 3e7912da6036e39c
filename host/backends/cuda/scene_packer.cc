#include "host/backends/cuda/scene_packer.h"

#include "host/span.h"

namespace salvo {
namespace {

template <class Memo, class Original, class Make>
typename Memo::mapped_type pack_once(Memo& memo, const Original& original, Make make) {
  const auto found = memo.find(&original);
  return found != memo.end() ? found->second : memo.emplace(&original, make()).first->second;
}

/// Uploads `make(index)` for each index.
template <class T, class Make>
Span<const T> pack_each(Upload& upload, uint32_t count, Make make) {
  const Upload::Room<T> room = upload.reserve<T>(count);
  for (uint32_t index = 0; index < count; ++index) room.staged[index] = make(index);
  return {room.on_device, count};
}

}  // namespace

const SceneView* ScenePacker::pack(const Scene& scene) {
  return pack_once(scenes_, scene, [&] {
    const SceneView original = scene.view();
    SceneView view = pack(scene.setup());
    view.intervals =
        pack_each<IntervalView>(*upload_, original.intervals.size,
                                [&](uint32_t index) { return pack(*scene.intervals()[index]); });
    view.ids = upload_->put(original.ids);
    view.looks = upload_->put(original.looks);
    return upload_->put_one(view);
  });
}

CompactBvhView ScenePacker::level_of(const Scene& scene) {
  const SharedMesh& level = scene.setup().spec().level;
  return level ? residents_->mesh(level).bvh : CompactBvhView{};
}

SceneView ScenePacker::pack(const Setup& setup) {
  return pack_once(setups_, setup, [&] {
    SceneView view = setup.view();
    if (view.level != nullptr) view.level = residents_->mesh(setup.spec().level).view;
    view.materials = upload_->put(view.materials);
    view.voxels = upload_->put(view.voxels);
    view.weapons = pack_each<WeaponView>(*upload_, view.weapons.size, [&](uint32_t index) {
      WeaponView weapon = setup.view().weapons[index];
      weapon.falloff = upload_->put(weapon.falloff);
      weapon.spread.offsets = upload_->put(weapon.spread.offsets);
      weapon.recoil.pattern = upload_->put(weapon.recoil.pattern);
      weapon.inertia.weights = upload_->put(weapon.inertia.weights);
      return weapon;
    });
    return view;
  });
}

IntervalView ScenePacker::pack(const Interval& interval) {
  const ResidentEntitySet* resident = pack_once(
      resident_sets_, *interval.still, [&] { return residents_->still_set(interval.still); });
  return {pack(interval.listed), resident != nullptr ? resident->view : pack(*interval.still),
          upload_->put(span_of(interval.hidden))};
}

EntitySetView ScenePacker::pack(const EntitySet& set) {
  return pack_once(sets_, set, [&] {
    const EntitySetView view = set.view();
    // An entity at rest must keep one address for both ends of its track: `posed` compares them.
    const auto pack_track = [&](uint32_t index) {
      return Track{pack(*view.tracks[index].from), pack(*view.tracks[index].to)};
    };
    return EntitySetView{pack_each<Track>(*upload_, view.tracks.size, pack_track),
                         upload_->put(view.nodes)};
  });
}

const EntityState* ScenePacker::pack(const EntityState& entity) {
  return pack_once(entities_, entity, [&] {
    EntityState state = entity;
    state.body = pack(Body::of(*entity.body));
    if (entity.part_poses != nullptr) {
      state.part_poses = upload_->put(entity.part_poses, entity.body->parts.size);
    }
    state.disabled_parts = upload_->put(entity.disabled_parts);
    return upload_->put_one(state);
  });
}

const BodyView* ScenePacker::pack(const Body& body) {
  return pack_once(bodies_, body, [&] {
    BodyView view = static_cast<const BodyView&>(body);
    view.parts = pack_each<Part>(*upload_, body.parts.size, [&](uint32_t index) {
      Part part = body.parts[index];
      if (part.mesh != nullptr) part.mesh = residents_->mesh(body.specs()[index].mesh).view;
      return part;
    });
    return upload_->put_one(view);
  });
}

}  // namespace salvo
