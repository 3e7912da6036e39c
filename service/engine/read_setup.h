#pragma once

#include "host/scene/setup.h"
#include "salvo/v1/service.pb.h"
#include "service/engine/mesh_store.h"

namespace salvo {

/// What every request is validated against.
struct Context {
  const Limits& limits;
  MeshStore& meshes;
  std::shared_ptr<MemoryBudget> memory;  ///< Null for no limit.
};

/// The same bytes for the same message, whatever order its maps are in.
[[nodiscard]] std::string stable_bytes(const google::protobuf::MessageLite& message);

/// A validated v1::Setup: the scene's setup, and the bodies that snapshots may name.
class LoadedSetup {
 public:
  using Meshes = google::protobuf::RepeatedPtrField<v1::Mesh>;
  using Bodies = google::protobuf::Map<std::string, v1::Body>;

  /// A body that is unchanged from `earlier` keeps its identity, so its entities still interpolate.
  LoadedSetup(const Context& context, const v1::Setup& message,
              const LoadedSetup* earlier = nullptr);

  /// An empty layer over `base`, which must outlive it and has no base itself. What is added to it
  /// costs nothing for what `base` holds, and leaves that as it is.
  explicit LoadedSetup(const LoadedSetup* base)
      : base_(base), setup_(base->setup_), source_(base->source_), tally_(base->tally_) {}

  [[nodiscard]] bool is_layer() const { return base_ != nullptr; }
  /// Takes over all that was added to a layer over this.
  void absorb(LoadedSetup& layer) noexcept;

  /// It holds them until `release_meshes`, so that the store keeps them for its bodies.
  void add_meshes(const Context& context, const Meshes& meshes, const char* name, const Field& at);
  void add_bodies(const Context& context, const Bodies& bodies, const char* name, const Field& at,
                  const LoadedSetup* earlier);

  void release_meshes() { meshes_.clear(); }

  [[nodiscard]] const SharedSetup& setup() const { return setup_; }
  [[nodiscard]] const std::string& match_name() const { return match_name_; }
  /// Of its setup and bodies, and of earlier ones that snapshots or flights still hold.
  [[nodiscard]] size_t bytes() const { return *tally_; }
  /// Null if there is none of that name.
  [[nodiscard]] const SharedBody* find_body(const std::string& name) const;

  /// With those of its base.
  [[nodiscard]] ByName<SharedBody> all_bodies() const;
  /// A stream keeps its Setup for checkpoints, serialized and without bodies and meshes.
  void keep_source(const v1::Setup& message);
  [[nodiscard]] const std::string& source() const { return *source_; }

 private:
  const LoadedSetup* base_ = nullptr;
  SharedSetup setup_;
  std::shared_ptr<const std::string> source_;
  ByName<SharedBody> bodies_;
  std::vector<SharedMesh> meshes_;
  std::string match_name_;
  std::shared_ptr<std::atomic<size_t>> tally_;
};

}  // namespace salvo
