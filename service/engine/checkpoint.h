// Checkpoints, with which a match moves to another stream.
//
// A history is too large to hand out, and the client has it anyway, in the ticks that it sent. So a
// checkpoint has the world as it was before those ticks, and the recoil and flights after them.
#pragma once

#include "host/scene/history.h"
#include "service/engine/flight_codec.h"
#include "service/engine/read_setup.h"
#include "service/engine/recoil_memory.h"

namespace salvo {

inline constexpr uint32_t kCheckpointFormat = 1;

/// What a resumed stream must have once it has read the kept ticks.
struct CatchUpGoal {
  uint32_t ticks;
  uint32_t snapshots;
  double newest_time;
  RecoilMemory recoil;
  std::vector<LooseFlight> flights;
  size_t bytes;

  /// Refuses a history that came from other ticks, and trims it as the old stream's was.
  void check_and_trim(History& history) const;
};

/// A stream's part in checkpoints. A copy shares its contents, so a tick works on one.
class Continuity {
 public:
  /// The world after one tick.
  struct Mark {
    uint64_t tick;
    std::optional<double> newest_time;
    std::string world;  ///< A CheckpointState with only that.
    std::vector<std::string> meshes;
  };

  Continuity() = default;
  Continuity(Mark start, CatchUpGoal goal);

  [[nodiscard]] Continuity after_a_tick() const;

  /// Null unless the stream is reading the ticks that were kept.
  [[nodiscard]] const CatchUpGoal* goal() const { return goal_.get(); }
  /// Whether this tick is the last of those.
  [[nodiscard]] bool has_caught_up() const { return goal_ && ticks_ == goal_->ticks; }
  /// Ends the catching up.
  [[nodiscard]] RecoilMemory take_recoil() { return std::exchange(goal_, nullptr)->recoil; }

  /// Notes the world, for a checkpoint once the history has moved past it.
  void mark(const LoadedSetup& loaded, const History& history);
  void drop_old_marks(const History& history);

  /// Takes the flights from the response.
  void write_checkpoint(const History& history, const RecoilMemory& recoil,
                        v1::PlayResponse& response) const;

  [[nodiscard]] size_t bytes() const;

 private:
  using SharedMark = std::shared_ptr<const Mark>;

  uint64_t ticks_ = 0;
  SharedMark oldest_;  ///< Before all of the history. Null is the stream's start.
  std::vector<SharedMark> later_;
  std::shared_ptr<const CatchUpGoal> goal_;
};

struct Resumption {
  v1::PlayRequest world;
  Continuity continuity;
};

/// Nothing if the request has no `resume`. Throws RequestError.
[[nodiscard]] std::optional<Resumption> read_resumption(const v1::PlayRequest& request,
                                                        const Limits& limits);

/// The setup and snapshot in a `resume` that a stream has accepted, as a tick of their own.
[[nodiscard]] v1::PlayRequest world_to_resume(const v1::PlayRequest& request);

/// Says in any error of `read` that its fields are the checkpoint's.
template <class Read>
auto blaming_the_checkpoint(Read read) {
  try {
    return read();
  } catch (const RequestError& error) {
    throw RequestError(error.code(), std::string("resume.state: ") + error.what());
  }
}

}  // namespace salvo
