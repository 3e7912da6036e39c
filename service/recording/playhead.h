// A recording, played from its start or from a bookmark.
#pragma once

#include "service/recording/sent_world.h"

namespace salvo {

/// Enough to go on from a place in a file, with the world but without recoil or flights.
struct Bookmark {
  RecordPlace place;
  double time;             ///< Of the newest snapshot there, which is the only one that it has.
  std::string first_tick;  ///< A PlayRequest.
};

/// Throws FileError.
class Playhead {
 public:
  Playhead(const std::filesystem::path& path, Backend& backend, const Limits& limits,
           MeshStore* shared_meshes = nullptr);

  /// Only before the first tick. The shared store must have the meshes that came earlier.
  void jump_to(const Bookmark& bookmark);
  /// Between two ticks, once there is a snapshot.
  [[nodiscard]] Bookmark bookmark() const;

  /// For a tick that did not fail. Returns what the server should have answered.
  v1::PlayResponse play(const RecordedTick& tick, const Replay::Inspect& inspect = nullptr);
  /// Takes in a tick's setup and snapshots, and answers nothing. It leaves the tick as it was.
  void follow_world(RecordedTick& tick);

  [[nodiscard]] RecordingReader& reader() { return reader_; }
  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] const Match& match() const { return replay_.match(); }
  [[nodiscard]] const Context& context() const { return replay_.context(); }
  [[nodiscard]] const SentWorld& world() const { return world_; }

 private:
  RecordingReader reader_;
  Backend& backend_;
  Replay replay_;
  SentWorld world_;
};

}  // namespace salvo
