// Folders, recorded matches and replays, for the tests of stored files.
#pragma once

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "host/backends/reference/reference_backend.h"
#include "service/engine/engine.h"
#include "service/recording/recorder.h"
#include "service/recording/replay.h"
#include "tools/text/json_reader.h"

namespace salvo {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Ticks = std::vector<v1::PlayRequest>;

inline const fs::path kStoreTests = SALVO_SOURCE_DIR "/tests/store";

template <class Message>
Message parsed(const std::string& json) {
  Message message;
  read_json(json, "test", message);
  return message;
}

template <class Action>
std::string failure_of(Action action) {
  try {
    (void)action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "it did not fail";
}

inline void overwrite(const fs::path& path, const std::string& bytes) {
  fs::remove(path);  // Some file systems flush a file that is written over, but not a new one.
  std::ofstream(path, std::ios::binary) << bytes;
}

inline std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

/// Five ticks, of which one fails, with shots whose outcomes can be worked out by hand.
inline Ticks duel_ticks() {
  Ticks ticks;
  std::ifstream lines(kStoreTests / "duel.jsonl");
  for (std::string line; std::getline(lines, line);) ticks.push_back(parsed<v1::PlayRequest>(line));
  return ticks;
}

/// Stands for a full disk: no file may grow beyond a size.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    (void)std::signal(SIGXFSZ, SIG_IGN);  // As a server does.
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

class Studio : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "salvo-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }

  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::function<void(const std::string&)> warn() {
    return [this](const std::string& text) {
      const std::lock_guard lock(mutex_);
      warnings_.push_back(text);
    };
  }

  /// Plays the ticks, and returns their recording. The answers are left in `responses_`.
  fs::path record(Engine& engine, const Ticks& ticks) {
    const fs::path folder = folder_ / ("match " + std::to_string(++match_count_));
    responses_.clear();
    Match match;
    std::unique_ptr<MatchLog> log = record_into(folder, warn())();
    for (const v1::PlayRequest& tick : ticks)
      log->add(tick, responses_.emplace_back(engine.play(match, tick)), match);
    log.reset();
    return files_in(folder).at(0);
  }

  fs::path record(const Ticks& ticks, const Limits& limits = {}) {
    Engine engine(std::make_unique<ReferenceBackend>(), limits);
    return record(engine, ticks);
  }

  /// Expects each tick of the file to replay to the answer in `responses_`, and counts them.
  size_t replay(const fs::path& file) {
    RecordingReader reader(file);
    ReferenceBackend backend;
    Replay again(reader.start(), backend);
    size_t count = 0;
    for (RecordedTick tick; reader.next(tick); ++count) {
      const std::string answer = responses_.at(count).SerializeAsString();
      EXPECT_TRUE(tick.response.SerializeAsString() == answer) << "tick " << count;
      if (tick.failed()) continue;
      const v1::PlayResponse response = again.play(tick);
      EXPECT_TRUE(response.SerializeAsString() == answer) << count << ": " << response.error();
    }
    why_incomplete_ = reader.why_incomplete();
    return count;
  }

  fs::path folder_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
  std::vector<v1::PlayResponse> responses_;
  std::string why_incomplete_;

 private:
  int match_count_ = 0;
};

}  // namespace salvo
