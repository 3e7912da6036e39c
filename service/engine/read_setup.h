#pragma once

#include "host/scene/setup.h"
#include "salvo/v1/service.pb.h"
#include "service/engine/mesh_store.h"

namespace salvo {

/// The limits and the mesh store that every request is validated against.
struct Context {
  const Limits& limits;
  MeshStore& meshes;
};

/// A validated v1::Setup: the scene's setup, the bodies that snapshots may name, and the meshes
/// sent with it.
class LoadedSetup {
 public:
  using Meshes = google::protobuf::RepeatedPtrField<v1::Mesh>;
  using Bodies = google::protobuf::Map<std::string, v1::Body>;

  /// A body that is unchanged from `earlier` keeps its identity, so its entities still interpolate.
  LoadedSetup(const Context& context, const v1::Setup& message,
              const LoadedSetup* earlier = nullptr);

  /// An empty layer over `base`, which must outlive it and has no base itself. What is added to it
  /// costs nothing for what `base` holds, and leaves that as it is.
  explicit LoadedSetup(const LoadedSetup* base) : base_(base), setup_(base->setup_) {}

  [[nodiscard]] bool is_layer() const { return base_ != nullptr; }
  /// Takes over all that was added to a layer over this.
  void absorb(LoadedSetup& layer) noexcept;

  void add_meshes(const Context& context, const Meshes& meshes, const char* name, const Field& at);
  void add_bodies(const Context& context, const Bodies& bodies, const char* name, const Field& at,
                  const LoadedSetup* earlier);

  [[nodiscard]] const SharedSetup& setup() const { return setup_; }
  /// Null if there is none of that name.
  [[nodiscard]] const SharedBody* find_body(const std::string& name) const;

 private:
  struct KnownBody {
    SharedBody body;
    std::string message_bytes;
  };

  const LoadedSetup* base_ = nullptr;
  SharedSetup setup_;
  ByName<KnownBody> bodies_;
  ByName<SharedMesh> meshes_;  ///< Held, so that the store keeps them.
};

}  // namespace salvo
