#include "service/engine/mesh_store.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <bit>

namespace salvo {
namespace {

static_assert(std::endian::native == std::endian::little, "mesh ids hash little-endian numbers");

class Sha256 {
 public:
  Sha256() { require(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1); }

  void add_count(size_t count) {
    const auto word = static_cast<uint32_t>(count);
    require(EVP_DigestUpdate(context_.get(), &word, sizeof word) == 1);
  }

  /// Hashes the length, and then the items.
  template <class Items>
  void add_list(const Items& items) {
    add_count(items.size());
    require(EVP_DigestUpdate(context_.get(), items.data(), items.size() * sizeof(items[0])) == 1);
  }

  [[nodiscard]] std::string hex() {
    uint8_t digest[32];
    require(EVP_DigestFinal_ex(context_.get(), digest, nullptr) == 1);
    std::string text;
    for (const uint8_t byte : digest) text += fmt::format("{:02x}", byte);
    return text;
  }

 private:
  static void require(bool worked) {
    if (!worked) throw std::runtime_error("OpenSSL could not compute a SHA-256");
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

std::vector<uint32_t> read_indices(const google::protobuf::RepeatedField<uint32_t>& indices,
                                   const char* name, size_t count, const char* counted,
                                   const Field& at) {
  for (int i = 0; i < indices.size(); ++i) {
    if (indices[i] >= count) {
      at.item(name, i).refuse(
          fmt::format("is {}, but there are only {} {}", indices[i], count, counted));
    }
  }
  return {indices.begin(), indices.end()};
}

/// A lower bound on the mesh's size with its BVH: the size if every leaf were full.
size_t least_bytes_with_bvh(const MeshData& data) {
  return data.positions.size() * sizeof(Vec3) +
         (data.indices.size() + data.material_indices.size()) * sizeof(uint32_t) +
         data.materials.size() * sizeof(std::string) +
         data.indices.size() / 3 / kBvhWidth * sizeof(WideLeaf);
}

size_t sum_of_claims(const std::map<std::string, size_t>& claimed_bytes) {
  size_t bytes = 0;
  for (const auto& [id, claimed] : claimed_bytes) bytes += claimed;
  return bytes;
}

}  // namespace

MeshData read_mesh(const v1::Mesh& message, size_t max_triangles, const Field& at) {
  if (message.positions_size() % 3 != 0)
    at.field("positions").refuse("must hold three numbers for each vertex");
  if (message.indices_size() % 3 != 0 || message.indices().empty()) {
    at.field("indices").refuse("must hold three vertices for each of one or more triangles");
  }
  const size_t triangles = message.indices_size() / 3;
  if (triangles > max_triangles) {
    at.field("indices").refuse(
        fmt::format("has {} triangles, and the limit is {}", triangles, max_triangles));
  }
  if (!message.material_indices().empty() &&
      message.material_indices_size() != message.indices_size() / 3) {
    at.field("material_indices")
        .refuse(
            fmt::format("must be empty, or hold one entry for each of {} triangles", triangles));
  }

  MeshData data;
  data.positions.reserve(message.positions_size() / 3);
  for (int i = 0; i < message.positions_size(); i += 3) {
    const auto coordinate = [&](int n) {
      return checked(message.positions(n), kCoordinate, at.item("positions", n));
    };
    data.positions.push_back({coordinate(i), coordinate(i + 1), coordinate(i + 2)});
  }
  for (int i = 0; i < message.materials_size(); ++i)
    check_name(message.materials(i), at.item("materials", i));
  data.materials.assign(message.materials().begin(), message.materials().end());
  data.indices = read_indices(message.indices(), "indices", data.positions.size(), "vertices", at);
  data.material_indices = read_indices(message.material_indices(), "material_indices",
                                       data.materials.size(), "materials", at);
  return data;
}

v1::Mesh message_of(const MeshData& data) {
  v1::Mesh message;
  message.mutable_positions()->Reserve(static_cast<int>(3 * data.positions.size()));
  for (const Vec3 position : data.positions) {
    for (uint32_t axis = 0; axis < 3; ++axis) message.add_positions(position[axis]);
  }
  message.mutable_indices()->Add(data.indices.begin(), data.indices.end());
  message.mutable_material_indices()->Add(data.material_indices.begin(),
                                          data.material_indices.end());
  message.mutable_materials()->Add(data.materials.begin(), data.materials.end());
  return message;
}

bool has_mesh_id_form(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::string mesh_id(const MeshData& data) {
  std::vector<Vec3> positions = data.positions;
  for (Vec3& position : positions) position = without_negative_zero(position);
  Sha256 hash;
  hash.add_list(positions);
  hash.add_list(data.indices);
  hash.add_list(data.material_indices);
  hash.add_count(data.materials.size());
  for (const std::string& name : data.materials) hash.add_list(name);
  return hash.hex();
}

MeshStore::MeshStore(const Limits& limits, std::function<void(const SharedMesh&)> prepare,
                     std::shared_ptr<MemoryBudget> budget)
    : max_triangles_(std::min<size_t>(limits.triangles, kMaxMeshTriangles)),
      max_bytes_(limits.mesh_store_bytes),
      prepare_(std::move(prepare)) {
  if (budget) memory_.emplace(std::move(budget), MemoryUse::kMeshes);
}

size_t MeshStore::room_bytes() { return memory_ ? memory_->allowed_of(max_bytes_) : max_bytes_; }

void MeshStore::report_bytes() {
  if (memory_) memory_->settle(bytes_ + sum_of_claims(claimed_bytes_));
}

/// A lock on building and saving one mesh, with the memory reserved for it.
class MeshStore::Claim {
 public:
  /// Waits for any other thread that is at work on the same mesh.
  Claim(MeshStore& store, const std::string& id) : store_(store) {
    std::unique_lock lock(store.mutex_);
    store.claim_ended_.wait(lock, [&] { return !store.claimed_bytes_.contains(id); });
    entry_ = store.claimed_bytes_.emplace(id, 0).first;
  }

  ~Claim() {
    const std::lock_guard lock(store_.mutex_);
    store_.claimed_bytes_.erase(entry_);
    store_.report_bytes();
    store_.claim_ended_.notify_all();
  }

  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  [[nodiscard]] SharedMesh build(MeshData data) {
    {
      const std::lock_guard lock(store_.mutex_);
      const size_t bytes = least_bytes_with_bvh(data);
      store_.require_room(bytes);
      entry_->second = bytes;
      store_.report_bytes();
    }
    auto mesh = std::make_shared<const Mesh>(std::move(data));
    (void)mesh->patches();  // So that no tick has to wait for them.
    store_.prepare_(mesh);
    const std::lock_guard lock(store_.mutex_);
    entry_->second = 0;
    store_.require_room(mesh->bytes());
    store_.drop_idle_meshes(mesh->bytes());
    store_.entries_[entry_->first] = {mesh, ++store_.uses_};
    store_.bytes_ += mesh->bytes();
    return mesh;
  }

 private:
  MeshStore& store_;
  std::map<std::string, size_t>::iterator entry_;
};

StoredMesh MeshStore::put(const v1::Mesh& message, const Field& at) {
  MeshData data = read_mesh(message, max_triangles_, at);
  StoredMesh stored{mesh_id(data)};
  Claim claim(*this, stored.id);
  stored.mesh = find(stored.id);
  const bool is_new = !stored.mesh;
  if (is_new) stored.mesh = claim.build(std::move(data));
  if (archive_ && (is_new || !archive_->renew(stored.id)))
    archive_->save(stored.id, stored.mesh->data());
  return stored;
}

SharedMesh MeshStore::get(const std::string& id, const Field& at) {
  if (SharedMesh mesh = find(id)) return mesh;
  if (archive_ && has_mesh_id_form(id)) {
    Claim claim(*this, id);
    if (SharedMesh mesh = find(id)) return mesh;
    if (std::optional<MeshData> data = archive_->load(id)) {
      if (const size_t triangles = data->indices.size() / 3; triangles > max_triangles_) {
        at.refuse(fmt::format("has {} triangles, and the limit is {}", triangles, max_triangles_));
      }
      return claim.build(std::move(*data));
    }
  }
  throw RequestError(
      Code::kNotFound,
      fmt::format(
          "{} is {}, a mesh that this server lacks: send it in setup.meshes or with PutMesh",
          at.path(), in_quotes(id)));
}

bool MeshStore::would_load(const std::string& id) {
  return archive_ && has_mesh_id_form(id) && !has_in_memory(id);
}

bool MeshStore::has_in_memory(const std::string& id) {
  const std::lock_guard lock(mutex_);
  return entries_.contains(id);
}

SharedMesh MeshStore::find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return nullptr;
  found->second.last_use = ++uses_;
  return found->second.mesh;
}

void MeshStore::require_room(size_t bytes) {
  const size_t room = room_bytes();
  size_t taken_bytes = bytes_ + sum_of_claims(claimed_bytes_);
  if (taken_bytes + bytes <= room) return;
  for (const auto& [id, entry] : entries_) {
    if (entry.mesh.use_count() == 1) taken_bytes -= entry.mesh->bytes();
  }
  if (taken_bytes + bytes <= room) return;
  throw RequestError(
      Code::kResourceExhausted,
      fmt::format("the mesh store is full: this mesh takes {} bytes or more, those "
                  "in use take {}, and the limit {} {}",
                  bytes, taken_bytes, room == max_bytes_ ? "is" : "on memory leaves meshes", room));
}

void MeshStore::drop_idle_meshes(size_t bytes_needed) {
  const size_t room = room_bytes();
  if (bytes_ + bytes_needed <= room) return;
  std::map<uint64_t, decltype(entries_)::iterator> idle_by_age;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (entry->second.mesh.use_count() == 1) idle_by_age[entry->second.last_use] = entry;
  }
  for (const auto& [last_use, entry] : idle_by_age) {
    if (bytes_ + bytes_needed <= room) break;
    bytes_ -= entry->second.mesh->bytes();
    entries_.erase(entry);
  }
}

}  // namespace salvo
