#include <fmt/format.h>

#include <future>

#include "tests/store/studio.h"

namespace salvo {
namespace {

using Recordings = Studio;

TEST_F(Recordings, HoldEveryTickAndAreForTheirOwnerAlone) {
  const fs::path file = record(duel_ticks());
  EXPECT_EQ(replay(file), 5U);
  EXPECT_EQ(why_incomplete_, "");
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_THAT(file.filename().string(),
              testing::MatchesRegex("[0-9]{8}T[0-9]{6}Z-[0-9a-f]{16}\\.salvo"));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fs::status(file.parent_path()).permissions(), fs::perms::owner_all);
}

TEST_F(Recordings, OfAResumedStreamNeedNoOtherFile) {
  Engine engine(std::make_unique<ReferenceBackend>());
  Match lost;
  Ticks kept;
  v1::PlayRequest resume;
  const auto play = [&](v1::PlayRequest tick) {
    tick.set_want_checkpoint(true);
    const v1::PlayResponse response = engine.play(lost, tick);
    if (response.code() != 0) return;
    kept.push_back(tick);
    *resume.mutable_resume() = response.checkpoint();
  };
  std::ranges::for_each(duel_ticks(), play);
  for (const int time : {100, 200, 300})
    play(parsed<v1::PlayRequest>(fmt::format(R"({{"snapshots": [{{"time": {}}}]}})", time)));
  // The level's triangles were in a tick that is no longer kept.
  ASSERT_LT(resume.resume().ticks_to_keep(), kept.size());
  ASSERT_GT(resume.resume().meshes_size(), 0);
  kept.erase(kept.begin(), kept.end() - resume.resume().ticks_to_keep());
  kept.insert(kept.begin(), resume);
  *kept.emplace_back().mutable_shots() = duel_ticks()[1].shots();

  EXPECT_EQ(replay(record(engine, kept)), kept.size());
  for (const v1::PlayResponse& response : responses_) EXPECT_EQ(response.error(), "");
  EXPECT_GT(responses_.back().results_size(), 0);
}

TEST_F(Recordings, HoldOnceEachMeshThatTheMatchOnlyNamed) {
  Ticks ticks = duel_ticks();
  Engine engine(std::make_unique<ReferenceBackend>());
  const auto upload = [&](float z) {
    v1::PutMeshRequest request;
    *request.mutable_mesh() = message_of({{{-9, -9, z}, {9, -9, z}, {0, 9, z}}, {0, 1, 2}});
    return engine.put_mesh(request).id();
  };
  (*ticks[1].mutable_add_bodies())["player"].add_parts()->set_mesh(upload(1));
  // This tick replaces a body of its own setup, whose mesh is then never used.
  *ticks[3].mutable_setup() = ticks[0].setup();
  (*ticks[3].mutable_setup()->mutable_bodies())["player"].add_parts()->set_mesh(upload(2));
  (*ticks[3].mutable_add_bodies())["player"].add_parts()->set_mesh(upload(3));
  const fs::path file = record(engine, ticks);
  EXPECT_EQ(replay(file), 5U);
  EXPECT_EQ(responses_[3].code(), 0);

  RecordingReader reader(file);
  std::vector<size_t> mesh_counts;
  for (RecordedTick tick; reader.next(tick);) {
    mesh_counts.push_back(tick.meshes.size() + tick.request.setup().meshes_size());
  }
  EXPECT_THAT(mesh_counts, ElementsAre(1, 1, 0, 1, 0));
}

TEST_F(Recordings, ReplayWhateverTheServersLimitsMadeItForget) {
  Ticks ticks(12);
  *ticks[0].mutable_setup() = duel_ticks()[0].setup();
  ticks[0].mutable_setup()->set_max_rewind_seconds(100);
  for (int n = 0; n < 36; ++n) {
    v1::PlayRequest& tick = ticks[n / 3];
    *tick.add_snapshots() = duel_ticks()[0].snapshots(0);
    tick.mutable_snapshots(n % 3)->set_time(n / 64.0);
    v1::Shot& shot = *tick.add_shots() = duel_ticks()[1].shots(0);
    shot.set_shooter(1 + n % 4);
    shot.set_time(n / 64.0);
    shot.set_view_time(0);
  }
  (void)record(ticks);
  const std::string unlimited = responses_.back().SerializeAsString();
  for (const auto& [limit, value] :
       {std::pair{&Limits::snapshots, 4}, {&Limits::history_poses, 1}, {&Limits::entities, 2}}) {
    Limits limits;
    limits.*limit = value;
    const fs::path file = record(ticks, limits);
    ASSERT_EQ(responses_.back().error(), "");
    EXPECT_NE(responses_.back().SerializeAsString(), unlimited);
    EXPECT_EQ(replay(file), ticks.size());
  }
}

TEST_F(Recordings, CutAnywhereReplayUpToTheLastWholeTick) {
  const fs::path file = record(duel_ticks());
  const std::string whole = read_bytes(file);
  constexpr size_t kStartBytes = 12 + 20 + 12 + sizeof SALVO_VERSION - 1;
  constexpr size_t kEndBytes = 20;
  size_t ticks = 0;
  for (size_t size = kStartBytes; size < whole.size(); ++size) {
    overwrite(file, whole.substr(0, size));
    const size_t more_ticks = replay(file);
    ASSERT_TRUE(more_ticks == ticks || more_ticks == ticks + 1) << size;
    ticks = more_ticks;
    ASSERT_EQ(ticks == 5, size >= whole.size() - kEndBytes);
    ASSERT_THAT(why_incomplete_, HasSubstr("cut short"));
  }
  // As a power cut can leave it.
  overwrite(file, whole.substr(0, whole.size() - 50) + std::string(4096, '\0'));
  EXPECT_EQ(replay(file), 4U);
}

TEST_F(Recordings, EveryChangedByteIsReported) {
  const fs::path file = record(duel_ticks());
  const std::string whole = read_bytes(file);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string bytes = whole;
    bytes[at] = bytes[at] == 0 ? '\x40' : '\0';
    overwrite(file, bytes);
    ASSERT_THAT(failure_of([&] { return replay(file); }), HasSubstr(file.string())) << at;
  }
}

TEST_F(Recordings, AFullDiskEndsTheFileAndNotTheMatch) {
  Ticks ticks = duel_ticks();
  const size_t whole_bytes = fs::file_size(record(ticks));
  fs::path file;
  {
    const FileSizeLimit full(whole_bytes - 50);
    file = record(ticks);
  }
  EXPECT_THAT(warnings_,
              ElementsAre(AllOf(HasSubstr(file.string()), HasSubstr("cannot be written"))));
  EXPECT_EQ(replay(file), 4U);
  EXPECT_EQ(why_incomplete_, "the server could not write to its disk");
}

TEST_F(Recordings, AStuckDiskEndsTheFileAndNeverHoldsUpATick) {
  std::promise<void> is_stuck;
  std::promise<void> release;
  // The writer's thread is held in its warning about a folder that has gone.
  const auto hold = [&](const std::string& text) {
    if (text.find("cannot be created") == std::string::npos) return warn()(text);
    is_stuck.set_value();
    release.get_future().wait();
  };
  OpenMatchLog open = record_into(folder_ / "gone", hold, /*queue_bytes=*/4000);
  fs::remove(folder_ / "gone");
  Engine engine(std::make_unique<ReferenceBackend>());
  Match match;
  const v1::PlayRequest first = duel_ticks()[0];
  responses_ = {engine.play(match, first)};
  open()->add(first, responses_[0], match);
  is_stuck.get_future().wait();
  fs::create_directory(folder_ / "gone");

  std::unique_ptr<MatchLog> log = open();
  log->add(first, responses_[0], match);
  for (int n = 0; n < 1000; ++n)
    log->add({}, responses_.emplace_back(engine.play(match, {})), match);
  release.set_value();
  log = nullptr;
  open = nullptr;
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("too slow")));
  EXPECT_THAT(replay(files_in(folder_ / "gone").at(0)), AllOf(testing::Gt(1U), testing::Lt(100U)));
  EXPECT_EQ(why_incomplete_, "the server's disk was too slow");
}

TEST_F(Recordings, AStreamThatNeverStartsAMatchLeavesNoFile) {
  Engine engine(std::make_unique<ReferenceBackend>());
  Match match;
  record_into(folder_, warn())()->add({}, engine.play(match, {}), match);
  EXPECT_THAT(files_in(folder_), IsEmpty());
  overwrite(folder_ / "file", "");
  EXPECT_THAT(failure_of([&] { return record_into(folder_ / "file", warn()); }),
              HasSubstr("cannot be made a folder"));
}

}  // namespace
}  // namespace salvo
