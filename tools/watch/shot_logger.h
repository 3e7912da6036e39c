#pragma once

#include <unordered_map>

#include "tools/watch/referee.h"

namespace salvo {

/// Turns a match's ticks into its log of shots. It takes every result as it was recorded.
class ShotLogger {
 public:
  explicit ShotLogger(ShotLog& log) : log_(log) {}

  /// The playhead has just followed this tick, which did not fail.
  void add(const RecordedTick& tick, const Playhead& playhead, uint32_t file, uint64_t tick_offset);

  /// Whether the tick's first shot that fires is among the latest of an earlier file.
  [[nodiscard]] bool has_logged(const v1::PlayRequest& request, uint32_t file) const;

 private:
  using Damages = google::protobuf::RepeatedPtrField<v1::Damage>;

  void add_harms(const Damages& damages, const SentWorld& world, LoggedShot& shot);
  void add_later_harms(ShotKey key, const Damages& damages, const SentWorld& world);
  [[nodiscard]] uint32_t number_of(const std::string& name);

  ShotLog& log_;
  Referee referee_;
  std::map<ShotKey, size_t> launches_;  ///< Of projectiles, and of bullets that the game flies.
  std::unordered_map<std::string, uint32_t> name_numbers_;
};

}  // namespace salvo
