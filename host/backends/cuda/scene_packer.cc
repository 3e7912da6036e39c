#include "host/backends/cuda/scene_packer.h"

#include "host/backends/cuda/resident_mesh.h"
#include "host/span.h"

namespace salvo {
namespace {

/// Moves a pointer into an array, or null, to the same place in the array's copy.
template <class T>
void rebase(const T*& item, const T* array, const T* copy) {
  if (item != nullptr) item = copy + (item - array);
}

}  // namespace

template <class View, class Bytes, class Write>
View ScenePacker::resident(const DeviceCopies& copies, Bytes bytes, Write write) {
  using Copy = DeviceHeap::Resident<View>;
  if (const View* view = heap_.find<View>(copies)) return *view;
  if (const auto found = new_copies_.find(&copies); found != new_copies_.end()) {
    return static_cast<const Copy&>(*found->second).view;
  }
  const size_t size = std::max(bytes(), sizeof(Chunk));
  auto made = std::make_unique<Copy>(heap_, size);
  Copy& copy = *made;
  new_copies_.emplace(&copies, std::move(made));
  BlockWriter writer(upload_.reserve_for(copy.address(), size), copy.address());
  return copy.view = write(writer);
}

template <class View>
const View* ScenePacker::pack(const TreeNode<View>* node) {
  if (node == nullptr) return nullptr;
  const auto bytes = [] { return BlockWriter::bytes_for<View>(1); };
  return resident<const View*>(node->device_copies, bytes, [&](BlockWriter& writer) {
    View view = node->view;
    for (uint32_t slot = 0; slot < node->count; ++slot) {
      const Branch* const child = node->children[slot].get();
      if (node->height == 0) {
        view.children.tracks[slot] = pack(static_cast<const StillEntity&>(*child));
      } else {
        view.children.nodes[slot] = pack(static_cast<const TreeNode<View>*>(child));
      }
    }
    return writer.put_one(view);
  });
}

const SceneView* ScenePacker::pack(const Scene& scene) {
  if (const auto found = scenes_.find(&scene); found != scenes_.end()) return found->second;
  std::vector<IntervalView> intervals;
  intervals.reserve(scene.intervals().size());
  for (const auto& interval : scene.intervals()) {
    const StillSetView still{pack(interval->still.index().get()),
                             pack(interval->still.bvh().get())};
    intervals.push_back({pack(interval->listed), still, upload_.put(span_of(interval->hidden))});
  }
  SceneView view = pack(scene.setup());
  view.intervals = upload_.put(span_of(intervals));
  view.timeline = upload_.put(scene.view().timeline);
  view.ids = upload_.put(scene.view().ids);
  view.looks = upload_.put(scene.view().looks);
  return scenes_[&scene] = upload_.put(Span<const SceneView>{&view, 1}).data;
}

void ScenePacker::commit() noexcept {
  for (auto& [copies, copy] : new_copies_) copies->add(std::move(copy));
  new_copies_.clear();
  scenes_.clear();
}

SceneView ScenePacker::pack(const Setup& setup) {
  SceneView view = setup.view();
  const auto bytes = [&] {
    size_t total = BlockWriter::bytes_for_all(view.materials, view.voxels, view.weapons);
    for (const WeaponView& weapon : view.weapons) {
      total += BlockWriter::bytes_for_all(weapon.falloff, weapon.spread.offsets,
                                          weapon.recoil.pattern, weapon.inertia.weights,
                                          weapon.zone_multipliers, weapon.blast.falloff);
    }
    return total;
  };
  return resident<SceneView>(setup.device_copies(), bytes, [&](BlockWriter& writer) {
    if (view.level != nullptr) view.level = resident_mesh(heap_, *setup.spec().level);
    view.level_patches = {};
    view.materials = writer.put(view.materials);
    view.voxels = writer.put(view.voxels);
    view.weapons = writer.put_each(view.weapons.size, [&](uint32_t index) {
      WeaponView weapon = setup.view().weapons[index];
      weapon.falloff = writer.put(weapon.falloff);
      weapon.blast.falloff = writer.put(weapon.blast.falloff);
      weapon.spread.offsets = writer.put(weapon.spread.offsets);
      weapon.recoil.pattern = writer.put(weapon.recoil.pattern);
      weapon.inertia.weights = writer.put(weapon.inertia.weights);
      weapon.zone_multipliers = writer.put(weapon.zone_multipliers);
      return weapon;
    });
    return view;
  });
}

EntitySetView ScenePacker::pack(const EntitySet& set) {
  const EntitySetView view = set.view();
  if (view.tracks.empty()) return {};
  const Span<const EntityNode> nodes = span_of(set.nodes());
  const auto bytes = [&] { return BlockWriter::bytes_for_all(view.tracks, nodes); };
  return resident<EntitySetView>(set.device_copies(), bytes, [&](BlockWriter& writer) {
    const auto pack_track = [&](uint32_t index) {
      const Track track = view.tracks[index];
      const EntityState* from = pack(Entity::of(*track.from));
      // An entity at rest must keep one address for both ends of its track: `posed` compares them.
      return Track{from, track.to == track.from ? from : pack(Entity::of(*track.to))};
    };
    const Span<const Track> tracks = writer.put_each(view.tracks.size, pack_track);
    const EntityNode* const root = writer.next_address<EntityNode>();
    const auto pack_node = [&](uint32_t index) {
      EntityNode node = nodes[index];
      for (uint32_t slot = 0; slot < kEntityTreeWidth; ++slot) {
        if (node.is_leaf != 0) {
          rebase(node.children.tracks[slot], view.tracks.data, tracks.data);
        } else {
          rebase(node.children.nodes[slot], nodes.data, root);
        }
      }
      return node;
    };
    return EntitySetView{tracks, writer.put_each(nodes.size, pack_node).data};
  });
}

const Track* ScenePacker::pack(const StillEntity& still) {
  const auto bytes = [] { return BlockWriter::bytes_for<Track>(1); };
  return resident<const Track*>(still.device_copies, bytes, [&](BlockWriter& writer) {
    const EntityState* const state = pack(*still.entity);
    return writer.put_one(Track{state, state});
  });
}

const EntityState* ScenePacker::pack(const Entity& entity) {
  const Span<const Pose> poses{entity.part_poses,
                               entity.part_poses != nullptr ? entity.body->parts.size : 0};
  const auto bytes = [&] {
    return BlockWriter::bytes_for<EntityState>(1) +
           BlockWriter::bytes_for_all(poses, entity.disabled_parts);
  };
  return resident<const EntityState*>(entity.device_copies(), bytes, [&](BlockWriter& writer) {
    EntityState state = static_cast<const EntityState&>(entity);
    state.body = pack(Body::of(*entity.body));
    state.part_poses = writer.put(poses).data;
    state.disabled_parts = writer.put(entity.disabled_parts);
    return writer.put_one(state);
  });
}

const BodyView* ScenePacker::pack(const Body& body) {
  const auto bytes = [&] {
    return BlockWriter::bytes_for<BodyView>(1) + BlockWriter::bytes_for_all(body.parts);
  };
  return resident<const BodyView*>(body.device_copies(), bytes, [&](BlockWriter& writer) {
    BodyView view = static_cast<const BodyView&>(body);
    view.parts = writer.put_each(body.parts.size, [&](uint32_t index) {
      Part part = body.parts[index];
      if (part.mesh != nullptr) part.mesh = resident_mesh(heap_, *body.specs()[index].mesh);
      return part;
    });
    return writer.put_one(view);
  });
}

}  // namespace salvo
