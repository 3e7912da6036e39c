#include "service/recording/playhead.h"

namespace salvo {

Playhead::Playhead(const std::filesystem::path& path, Backend& backend, const Limits& limits,
                   MeshStore* shared_meshes)
    : reader_(path), backend_(backend), replay_(reader_.start(), backend, limits, shared_meshes) {}

void Playhead::jump_to(const Bookmark& bookmark) {
  reader_.seek(bookmark.place);
  RecordedTick first{.memory = {.snapshots = 1}};
  if (!first.request.ParseFromString(bookmark.first_tick))
    throw std::logic_error("a bookmark does not parse");
  (void)play(first);
}

Bookmark Playhead::bookmark() const {
  const History& history = match().history;
  return {reader_.records().place(), history.newest_time().value_or(0),
          world_.as_first_tick(history).SerializeAsString()};
}

v1::PlayResponse Playhead::play(const RecordedTick& tick, const Replay::Inspect& inspect) {
  v1::PlayResponse response = replay_.play(tick, inspect);
  if (response.code() != 0)
    reader_.records().report_damage("cannot be played: " + response.error());
  world_.add(tick.request, response, replay_.match());
  return response;
}

void Playhead::follow_world(RecordedTick& tick) {
  if (tick.failed()) return;
  RecordedTick world{.memory = tick.memory};
  const auto swap_worlds = [&, has_setup = tick.request.has_setup()] {
    world.meshes.swap(tick.meshes);
    if (has_setup) world.request.mutable_setup()->Swap(tick.request.mutable_setup());
    world.request.mutable_add_bodies()->swap(*tick.request.mutable_add_bodies());
    world.request.mutable_snapshots()->Swap(tick.request.mutable_snapshots());
  };
  swap_worlds();
  if (tick.request.has_resume()) *world.request.mutable_resume() = tick.request.resume();
  (void)play(world);
  replay_.drop_flights();  // Those of a checkpoint.
  swap_worlds();
}

}  // namespace salvo
