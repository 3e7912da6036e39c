#include "tools/watch/recorded_match.h"

#include <fmt/format.h>

#include "host/pipeline/results_version.h"
#include "tools/watch/shot_logger.h"

namespace salvo {
namespace {

/// A seek reads about this much. Both it and the spacing double whenever the bookmarks fill up.
constexpr uint64_t kFirstBookmarkSpacingBytes = uint64_t{1} << 20U;
constexpr size_t kMostBookmarkBytes = size_t{32} << 20U;

/// A file, and what tells its match from others.
struct Opening {
  RecordedMatch::File file;
  uint64_t seed = 0;
  double first_time = HUGE_VAL;  ///< Of the newest snapshot in its first tick that has any.
};

Opening opening_of(const std::string& path) {
  RecordingReader reader(path);
  Opening opening{{path, reader.start()}};
  for (RecordedTick tick; opening.first_time == HUGE_VAL && reader.next_undamaged(tick);) {
    if (tick.request.has_setup()) {
      opening.file.match_name = tick.request.setup().match_name();
      opening.seed = tick.request.setup().seed();
    }
    if (!tick.request.snapshots().empty())
      opening.first_time = tick.request.snapshots().rbegin()->time();
  }
  return opening;
}

std::vector<RecordedMatch::File> files_in_order(const std::vector<std::string>& paths) {
  std::vector<Opening> openings;
  for (const std::string& path : paths) {
    const Opening opening = opening_of(path);
    const auto is_same_file = [&](const Opening& other) {
      return std::filesystem::equivalent(other.file.path, path);
    };
    if (std::ranges::any_of(openings, is_same_file)) continue;
    for (const Opening& other : openings) {
      // A named match may change its seed between rounds. Without a name, only the seed tells.
      const std::string& name = opening.file.match_name;
      if (std::max(opening.first_time, other.first_time) == HUGE_VAL ||
          (name == other.file.match_name && (!name.empty() || opening.seed == other.seed)))
        continue;
      throw FileError(path, fmt::format("it is of another match than {}, as its {} differs",
                                        other.file.path.string(),
                                        name == other.file.match_name ? "seed" : "match_name"));
    }
    openings.push_back(opening);
  }
  std::ranges::sort(openings, {}, [](const Opening& each) {
    return std::pair(each.first_time, each.file.start.unix_microseconds);
  });
  std::vector<RecordedMatch::File> files;
  files.reserve(openings.size());
  for (Opening& opening : openings) files.push_back(std::move(opening.file));
  return files;
}

}  // namespace

RecordedMatch::RecordedMatch(const std::vector<std::string>& paths, Backend& backend,
                             const std::function<void(double)>& show_progress)
    : backend_(backend),
      meshes_(limits_, [&backend](const SharedMesh& mesh) { backend.prepare(mesh); }),
      files_(files_in_order(paths)),
      bookmark_spacing_bytes_(kFirstBookmarkSpacingBytes) {
  ShotLogger logger(log_);
  for (uint32_t index = 0; index < files_.size(); ++index) {
    const File& file = files_[index];
    if (file.start.results_version != kResultsVersion) {
      notes_.push_back(fmt::format("{}: Salvo {} recorded it, so a replayed shot may differ",
                                   file.path.string(), file.start.salvo_version));
    }
    try {
      read_file(index, logger, [&](double fraction) {
        if (show_progress) show_progress((index + fraction) / static_cast<double>(files_.size()));
      });
    } catch (const DamagedFile& damage) {
      notes_.emplace_back(damage.what());
      is_damaged_ = true;
    }
  }
  Referee::weigh(log_);
}

void RecordedMatch::read_file(uint32_t index, ShotLogger& logger,
                              const std::function<void(double)>& show_progress) {
  File& file = files_[index];
  double told_until = -HUGE_VAL;
  for (uint32_t earlier = 0; earlier < index; ++earlier)
    told_until = std::max(told_until, files_[earlier].to_time);

  Playhead playhead(file.path, backend_, limits_, &meshes_);
  const RecordReader& records = playhead.reader().records();
  uint64_t offset = records.place().offset;
  uint64_t last_bookmark = offset;
  for (RecordedTick tick; playhead.reader().next(tick); offset = records.place().offset) {
    show_progress(records.fraction_read());
    if (tick.failed()) continue;
    playhead.follow_world(tick);
    const std::optional<double> time = playhead.match().history.newest_time();
    // A client that reconnects sends its history again, and the ticks that it had no answer to.
    const bool is_repeat =
        time && *time <= told_until &&
        (*time < told_until || std::ranges::all_of(tick.request.shots(), &v1::Shot::dry) ||
         logger.has_logged(tick.request, index));
    try {
      if (!is_repeat) logger.add(tick, playhead, index, offset);
    } catch (const RequestError& error) {
      records.report_damage(std::string("has a shot that cannot be read: ") + error.what());
    }
    if (!time) continue;
    file.from_time = std::min(file.from_time, playhead.match().history.time_of(0));
    file.to_time = *time;
    if (records.place().offset - last_bookmark < bookmark_spacing_bytes_) continue;
    add_bookmark(file, playhead.bookmark());
    last_bookmark = records.place().offset;
  }
  // Each but the last ends where its server did.
  if (const std::string& why = playhead.reader().why_incomplete();
      !why.empty() && index + 1 == files_.size())
    notes_.push_back(fmt::format("{}: the recording is incomplete: {}", file.path.string(), why));
}

void RecordedMatch::add_bookmark(File& file, Bookmark bookmark) {
  bookmark_bytes_ += bookmark.first_tick.size();
  file.bookmarks.push_back(std::move(bookmark));
  if (bookmark_bytes_ <= kMostBookmarkBytes) return;
  bookmark_spacing_bytes_ *= 2;
  bool drops = false;
  for (File& each : files_) {
    std::vector<Bookmark> kept;
    for (Bookmark& candidate : each.bookmarks) {
      drops = !drops;
      if (drops) {
        bookmark_bytes_ -= candidate.first_tick.size();
      } else {
        kept.push_back(std::move(candidate));
      }
    }
    each.bookmarks = std::move(kept);
  }
}

std::unique_ptr<Playhead> RecordedMatch::playhead_before(uint32_t file, double time,
                                                         uint64_t offset) const {
  const std::vector<Bookmark>& bookmarks = files_.at(file).bookmarks;
  auto playhead =
      std::make_unique<Playhead>(files_[file].path, backend_, limits_, &context_.meshes);
  const auto later = std::ranges::partition_point(bookmarks, [&](const Bookmark& bookmark) {
    return bookmark.time <= time && bookmark.place.offset <= offset;
  });
  if (later != bookmarks.begin()) playhead->jump_to(later[-1]);
  return playhead;
}

RecordedShot RecordedMatch::replay(const LoggedShot& shot) const {
  RecordedShot replayed = recorded_shot_at(
      *playhead_before(shot.file, shot.history_time, shot.place.tick_offset), shot.place);
  // The store has them, and would hash them again for every question about the shot.
  replayed.request.mutable_setup()->clear_meshes();
  if (replayed.at_launch) replayed.at_launch->mutable_setup()->clear_meshes();
  return replayed;
}

}  // namespace salvo
