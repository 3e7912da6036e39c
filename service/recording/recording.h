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

/// How much a stream remembered after a tick. This is all that a server's limits do to results.
struct MemorySize {
  uint32_t snapshots = 0;
  uint32_t recoil_states = 0;
};

struct RecordedTick {
  std::vector<v1::Mesh> meshes;  ///< Those that this tick is the first to name.
  v1::PlayRequest request;       ///< Of a tick that failed, only its shots' ids and shooters.
  v1::PlayResponse response;
  MemorySize memory;

  [[nodiscard]] bool failed() const { return response.code() != 0; }
};

[[nodiscard]] std::string start_content(const RecordingStart& start);
[[nodiscard]] std::string tick_content(const v1::PlayRequest& request,
                                       const v1::PlayResponse& response, MemorySize memory);

/// A file's own words, fit for a terminal, where control characters would act.
[[nodiscard]] std::string printable(std::string_view text);

/// Throws FileError, which is a DamagedFile where bytes have changed.
class RecordingReader {
 public:
  explicit RecordingReader(const std::filesystem::path& path);

  [[nodiscard]] const RecordingStart& start() const { return start_; }

  /// False once the whole ticks run out.
  [[nodiscard]] bool next(RecordedTick& tick);

  /// After the last tick: why the match may have gone on beyond it. Empty if it did not.
  [[nodiscard]] const std::string& why_incomplete() const { return why_incomplete_; }

  [[nodiscard]] const RecordReader& records() const { return records_; }

 private:
  void read_tick(std::string_view content, RecordedTick& tick) const;

  RecordReader records_;
  RecordingStart start_;
  std::string why_incomplete_;
};

}  // namespace salvo
