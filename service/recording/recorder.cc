#include "service/recording/recorder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "host/pipeline/results_version.h"
#include "service/recording/recording.h"
#include "service/recording/recording_writer.h"

namespace salvo {
namespace {

/// A failed request may be half parsed, so only what identifies its shots is recorded.
v1::PlayRequest outline_of(const v1::PlayRequest& request) {
  v1::PlayRequest outline;
  outline.set_tick(request.tick());
  for (const v1::Shot& shot : request.shots()) {
    v1::Shot& kept = *outline.add_shots();
    kept.set_id(shot.id());
    kept.set_shooter(shot.shooter());
  }
  return outline;
}

std::string content_for(const v1::PlayRequest& request, const v1::PlayResponse& response,
                        const Match& match) {
  const MemorySize memory{static_cast<uint32_t>(match.history.size()),
                          static_cast<uint32_t>(match.recoil.size())};
  if (response.code() != 0) return tick_content(outline_of(request), response, memory);
  if (request.add_meshes().empty() && request.setup().meshes().empty())
    return tick_content(request, response, memory);
  // Meshes have records of their own, however they reached the server.
  v1::PlayRequest bare = request;
  bare.clear_add_meshes();
  if (bare.has_setup()) bare.mutable_setup()->clear_meshes();
  return tick_content(bare, response, memory);
}

class MatchRecorder final : public MatchLog {
 public:
  MatchRecorder(std::shared_ptr<RecordingWriter> writer, std::filesystem::path folder)
      : writer_(std::move(writer)), folder_(std::move(folder)) {}

  ~MatchRecorder() override { end(""); }

  void add(const v1::PlayRequest& request, const v1::PlayResponse& response,
           const Match& match) noexcept override {
    // Nothing is recorded until a tick succeeds.
    if (has_ended_ || (file_ ? file_->has_failed.load() : response.code() != 0)) return;
    try {
      if (!(file_ || begin(match.loaded->match_name())) ||
          !writer_->offer({file_,
                           response.code() != 0 ? Meshes{}
                           : request.has_resume()
                               ? new_meshes(world_to_resume(request), *match.loaded)
                               : new_meshes(request, *match.loaded),
                           {RecordKind::kTick, content_for(request, response, match)}})) {
        end("the server's disk was too slow");
      }
    } catch (const std::exception& error) {
      end(error.what());
    }
  }

 private:
  using Meshes = std::vector<SharedMesh>;

  [[nodiscard]] bool begin(const std::string& match_name) {
    using std::chrono::system_clock;
    const system_clock::time_point now = system_clock::now();
    const RecordingStart start{
        kResultsVersion,
        std::chrono::duration_cast<std::chrono::microseconds>(now.time_since_epoch()).count(),
        SALVO_VERSION};
    auto file = writer_->open(folder_ / recording_name(now, match_name));
    if (!writer_->offer({file, {}, {RecordKind::kStart, start_content(start)}})) return false;
    file_ = std::move(file);
    return true;
  }

  /// `cause` is empty if the match is over.
  void end(const char* cause) noexcept {
    if (std::exchange(has_ended_, true)) return;
    try {
      if (file_) (void)writer_->offer({file_, {}, {RecordKind::kEnd, cause}});
      if (*cause == '\0') return;
      writer_->warn(fmt::format("{}: {}; {} is not recorded",
                                (file_ ? file_->path : folder_).string(), cause,
                                file_ ? "the rest of this match" : "a match"));
    } catch (const std::exception&) {
      return;  // A missing end record also marks the file as incomplete.
    }
  }

  /// Those that the request names by id, and that the file does not have yet.
  [[nodiscard]] Meshes new_meshes(const v1::PlayRequest& request, const LoadedSetup& loaded) {
    Meshes meshes;
    const auto add = [&](const std::string& id, const SharedMesh& mesh) {
      if (mesh_ids_.insert(id).second) meshes.push_back(mesh);
    };
    const auto add_parts = [&](const std::string& name, const v1::Body& body) {
      const std::vector<PartSpec>& parts = (*loaded.find_body(name))->specs();
      for (int i = 0; i < body.parts_size(); ++i) {
        if (body.parts(i).has_mesh()) add(body.parts(i).mesh(), parts[i].mesh);
      }
    };
    const v1::Setup& setup = request.setup();
    if (!setup.level().empty()) add(setup.level(), loaded.setup()->spec().level);
    for (const auto& [name, body] : setup.bodies()) {
      if (!request.add_bodies().contains(name)) add_parts(name, body);
    }
    for (const auto& [name, body] : request.add_bodies()) add_parts(name, body);
    return meshes;
  }

  std::shared_ptr<RecordingWriter> writer_;
  std::filesystem::path folder_;
  std::shared_ptr<RecordingFile> file_;
  std::set<std::string> mesh_ids_;
  bool has_ended_ = false;
};

}  // namespace

OpenMatchLog record_into(const std::filesystem::path& folder,
                         std::function<void(const std::string&)> warn, size_t queue_bytes,
                         const Retention& retention) {
  make_folder(folder, 0700);
  if (access(folder.c_str(), W_OK | X_OK) != 0) {
    const std::string cause = std::generic_category().message(errno);
    throw FileError(folder.string(), "cannot be written to: " + cause);
  }
  return [folder, writer = std::make_shared<RecordingWriter>(queue_bytes, std::move(warn), folder,
                                                             retention)] {
    return std::make_unique<MatchRecorder>(writer, folder);
  };
}

}  // namespace salvo
