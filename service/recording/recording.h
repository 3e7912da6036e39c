// What a recording's records hold. docs/replay.md has the layout.
#pragma once

#include "salvo/v1/service.pb.h"
#include "service/recording/record_file.h"

namespace salvo {

struct RecordingStart {
  uint32_t results_version = 0;
  int64_t unix_microseconds = 0;
  std::string salvo_version;
};

/// How much a stream kept after a tick. A server's limits affect results only through this.
struct MemorySize {
  uint32_t snapshots = 0;
  uint32_t recoil_states = 0;
};

struct RecordedTick {
  std::vector<v1::Mesh> meshes;  ///< Those that this tick is the first to name.
  v1::PlayRequest request;       ///< A failed tick keeps only its shots' ids and shooters.
  v1::PlayResponse response;
  MemorySize memory;

  [[nodiscard]] bool failed() const { return response.code() != 0; }
};

[[nodiscard]] std::string start_content(const RecordingStart& start);
[[nodiscard]] std::string tick_content(const v1::PlayRequest& request,
                                       const v1::PlayResponse& response, MemorySize memory);

/// Text from a file, with control characters removed so that a terminal can show it.
[[nodiscard]] std::string printable(std::string_view text);

/// Throws FileError, which is a DamagedFile where bytes have changed.
class RecordingReader {
 public:
  explicit RecordingReader(const std::filesystem::path& path);

  [[nodiscard]] const RecordingStart& start() const { return start_; }

  /// False when no complete tick is left.
  [[nodiscard]] bool next(RecordedTick& tick);

  /// The same, for those who go as far as the file can be read.
  [[nodiscard]] bool next_undamaged(RecordedTick& tick);

  /// Call it after the last tick. Says why the recording ends before the match did; empty if it is
  /// complete.
  [[nodiscard]] const std::string& why_incomplete() const { return why_incomplete_; }

  [[nodiscard]] const RecordReader& records() const { return records_; }
  void seek(RecordPlace place) { records_.seek(place); }

 private:
  void read_tick(std::string_view content, RecordedTick& tick) const;

  RecordReader records_;
  RecordingStart start_;
  std::string why_incomplete_;
};

}  // namespace salvo
