#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "host/budget/memory_budget.h"
#include "host/scene/mesh.h"
#include "service/engine/field.h"
#include "service/engine/limits.h"

namespace salvo {

/// The SHA-256 of a mesh, in hexadecimal. docs/api.md states the layout that is hashed.
[[nodiscard]] std::string mesh_id(const MeshData& data);
[[nodiscard]] bool has_mesh_id_form(std::string_view text);

/// Throws INVALID_ARGUMENT.
[[nodiscard]] MeshData read_mesh(const v1::Mesh& message, size_t max_triangles, const Field& at);
[[nodiscard]] v1::Mesh message_of(const MeshData& data);

/// Persistent storage for meshes. It may lose any of them, and its faults are never a client's
/// error. It is thread-safe, and must be given only well-formed ids.
class MeshArchive {
 public:
  virtual ~MeshArchive() = default;

  /// Returns only a valid mesh whose content matches the id.
  [[nodiscard]] virtual std::optional<MeshData> load(const std::string& id) = 0;
  virtual void save(const std::string& id, const MeshData& data) = 0;
  /// Counts a use of the mesh. False if it should be saved again.
  [[nodiscard]] virtual bool renew(const std::string& id) = 0;
};

struct StoredMesh {
  std::string id;
  SharedMesh mesh;
};

/// Meshes by id, for any number of threads. When it is full it drops the least recently used of
/// those that nobody holds. Threads that want the same mesh at once build it once.
class MeshStore {
 public:
  /// `prepare` is called with each new mesh, before anyone can find it. With a budget, the store is
  /// also full once it has its share of that.
  MeshStore(const Limits& limits, std::function<void(const SharedMesh&)> prepare,
            std::shared_ptr<MemoryBudget> budget = nullptr);

  /// Call it before the store is in use.
  void set_archive(std::unique_ptr<MeshArchive> archive) { archive_ = std::move(archive); }

  /// Validates the mesh and builds its BVH, unless it is here already.
  [[nodiscard]] StoredMesh put(const v1::Mesh& message, const Field& at);

  /// Throws NOT_FOUND.
  [[nodiscard]] SharedMesh get(const std::string& id, const Field& at);

  /// Whether `get` would go to the archive, and so may read a file and build a BVH. This does no
  /// I/O, so it is also true for a mesh that the archive lacks.
  [[nodiscard]] bool would_load(const std::string& id);

  [[nodiscard]] bool has_in_memory(const std::string& id);
  [[nodiscard]] size_t max_bytes() const { return max_bytes_; }

 private:
  class Claim;

  struct Entry {
    SharedMesh mesh;
    uint64_t last_use;
  };

  [[nodiscard]] SharedMesh find(const std::string& id);
  [[nodiscard]] size_t room_bytes();
  void report_bytes();
  /// Throws RESOURCE_EXHAUSTED unless dropping idle meshes would make this much room.
  void require_room(size_t bytes);
  void drop_idle_meshes(size_t bytes_needed);

  size_t max_triangles_;
  size_t max_bytes_;
  std::function<void(const SharedMesh&)> prepare_;
  std::unique_ptr<MeshArchive> archive_;
  std::optional<Reservation> memory_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, size_t> claimed_bytes_;  ///< By the id of each mesh that is being built.
  std::condition_variable claim_ended_;
  size_t bytes_ = 0;
  uint64_t uses_ = 0;
};

}  // namespace salvo
