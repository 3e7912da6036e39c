#include "service/recording/mesh_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>

#include "service/recording/record_file.h"

namespace salvo {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMeshSuffix = ".mesh";
constexpr size_t kMostMeshFiles = 65536;
/// Old files are evicted after each 1/16 of the limit has been written.
constexpr size_t kTidyingsPerLimit = 16;
constexpr std::chrono::hours kAbandonedAge{1};
constexpr std::chrono::minutes kPauseAfterFailure{1};

MeshData read_mesh_file(const fs::path& path, const std::string& id) {
  RecordReader reader(path, kMeshFormat);
  const std::optional<Record> record = reader.next();
  if (!record) reader.report_damage("is cut short");
  v1::Mesh message;
  if (record->kind != RecordKind::kMesh || !reader.is_at_end() ||
      !message.ParseFromString(record->content)) {
    reader.report_damage("is not one mesh");
  }
  try {
    MeshData data = read_mesh(message, kMaxMeshTriangles, Field());
    if (mesh_id(data) != id) reader.report_damage("is not the mesh that the file is named for");
    return data;
  } catch (const RequestError& error) {
    reader.report_damage(std::string("is not valid: ") + error.what());
  }
}

class MeshFolder final : public MeshArchive {
 public:
  MeshFolder(MeshStore& store, fs::path folder, std::function<void(const std::string&)> warn)
      : store_(store), folder_(std::move(folder)), warn_(std::move(warn)) {
    make_folder(folder_, 0755);
    tidy();
  }

  std::optional<MeshData> load(const std::string& id) override {
    const fs::path path = path_of(id);
    std::error_code error;
    try {
      MeshData data = read_mesh_file(path, id);
      (void)renew(id);
      return data;
    } catch (const DamagedFile& damage) {
      const bool removed = fs::remove(path, error);
      warn_(damage.what() + std::string(removed ? "; it was removed" : "; it counts as missing"));
    } catch (const FileError& failure) {
      if (fs::exists(path, error) || error)
        warn_(failure.what() + std::string("; it counts as missing"));
    }
    return std::nullopt;
  }

  void save(const std::string& id, const MeshData& data) override {
    try {
      const std::string bytes =
          RecordEncoder(kMeshFormat)
              .encode(RecordKind::kMesh, message_of(data).SerializeAsString());
      make_room(bytes.size());
      replace_file(path_of(id), bytes, 0644);
    } catch (const std::exception& failure) {
      retry_time_ = std::chrono::steady_clock::now() + kPauseAfterFailure;
      warn_(failure.what() + std::string("; the mesh is in memory alone"));
    }
  }

  bool renew(const std::string& id) override {
    if (utimensat(AT_FDCWD, path_of(id).c_str(), nullptr, 0) == 0 || errno != ENOENT) return true;
    // A client may send a mesh with every call, so saving is retried only after a pause.
    return std::chrono::steady_clock::now() < retry_time_.load();
  }

 private:
  struct Listed {
    bool is_in_memory;
    fs::file_time_type last_use;
    size_t bytes;
    fs::path path;
  };

  [[nodiscard]] fs::path path_of(const std::string& id) const {
    if (!has_mesh_id_form(id)) throw std::logic_error("a mesh's file needs a well-formed id");
    return folder_ / (id + kMeshSuffix);
  }

  /// Small files count for more than their size, which bounds their number.
  [[nodiscard]] size_t charge_for(size_t bytes) const {
    return std::max(bytes, store_.max_bytes() / kMostMeshFiles);
  }

  void make_room(size_t bytes) {
    const std::lock_guard lock(tidying_);
    bytes_since_tidying_ += charge_for(bytes);
    if (bytes_since_tidying_ > store_.max_bytes() / kTidyingsPerLimit) tidy(charge_for(bytes));
  }

  /// Evicts files until there is room for `coming_bytes` and for all writes up to the next
  /// eviction.
  void tidy(size_t coming_bytes = 0) {
    bytes_since_tidying_ = 0;
    std::vector<Listed> files = list_meshes();
    std::ranges::sort(files, {},
                      [](const Listed& f) { return std::pair(f.is_in_memory, f.last_use); });
    size_t bytes = coming_bytes + store_.max_bytes() / kTidyingsPerLimit;
    for (const Listed& file : files) bytes += file.bytes;
    for (const Listed& file : files) {
      if (bytes <= store_.max_bytes()) break;
      std::error_code error;
      fs::remove(file.path, error);
      if (!error) bytes -= file.bytes;
    }
  }

  /// Also removes what a crash left unfinished. Files with other names are not ours.
  [[nodiscard]] std::vector<Listed> list_meshes() const {
    std::vector<Listed> files;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      const std::string name = entry.path().filename();
      const std::string id = name.substr(0, name.find('.'));
      if (!has_mesh_id_form(id)) continue;
      const fs::file_time_type time = entry.last_write_time(error);
      const size_t bytes = error ? 0 : entry.file_size(error);
      if (error) continue;  // Another server has just removed it.
      if (name == id + kMeshSuffix) {
        files.push_back({store_.has_in_memory(id), time, charge_for(bytes), entry.path()});
      } else if (name.ends_with(kUnfinishedSuffix) &&
                 time < fs::file_time_type::clock::now() - kAbandonedAge) {
        fs::remove(entry.path(), error);
      }
    }
    return files;
  }

  MeshStore& store_;
  fs::path folder_;
  std::function<void(const std::string&)> warn_;
  std::atomic<std::chrono::steady_clock::time_point> retry_time_{};
  std::mutex tidying_;
  size_t bytes_since_tidying_ = 0;
};

}  // namespace

void keep_meshes_in(MeshStore& store, const std::filesystem::path& folder,
                    std::function<void(const std::string&)> warn) {
  store.set_archive(std::make_unique<MeshFolder>(store, folder, std::move(warn)));
}

}  // namespace salvo
