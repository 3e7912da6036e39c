#include <sys/wait.h>

#include "host/backends/cuda/cuda_backend.h"
#include "host/conformance/arena.h"
#include "host/conformance/conformance_run.h"
#include "tests/store/studio.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"

namespace salvo {
namespace {

class ReplayCommand : public Studio {
 protected:
  /// Returns the exit status, and leaves all that it printed in `output_`.
  int run(const fs::path& file, const std::string& flags = "") {
    const fs::path output = folder_ / "output";
    const int status = std::system((SALVO_PROGRAM " replay --backend reference '" + file.string() +
                                    "' " + flags + " >'" + output.string() + "' 2>&1")
                                       .c_str());
    output_ = read_bytes(output);
    return WEXITSTATUS(status);
  }

  /// A copy of a recording with changed records, and with checksums that agree with them.
  fs::path forged(const fs::path& file, const std::function<void(Record&)>& change) {
    RecordReader reader(file, kRecordingFormat);
    RecordEncoder encoder(kRecordingFormat);
    std::string bytes;
    while (std::optional<Record> record = reader.next()) {
      change(*record);
      bytes += encoder.encode(record->kind, record->content);
    }
    overwrite(folder_ / "forged.salvo", bytes);
    return folder_ / "forged.salvo";
  }

  std::string output_;
};

TEST_F(ReplayCommand, OpensTheFirstReleasesRecording) {
  const fs::path file = kStoreTests / "fixtures/duel.salvo";
  EXPECT_EQ(run(file), 0);
  EXPECT_THAT(output_, HasSubstr("by Salvo 0.1.0"));
  EXPECT_THAT(output_, HasSubstr("ticks     4\nshots     5\n"));
  EXPECT_THAT(output_, testing::EndsWith("Every byte is the same.\n"));
  EXPECT_EQ(run(file, "--shot 1"), 0);
  EXPECT_THAT(output_, HasSubstr("30 damage to entity 7"));
}

TEST_F(ReplayCommand, ExplainsAHitAMissAndAShotThatWasNotFired) {
  const fs::path file = record(duel_ticks());
  const auto expect = [&](const std::string& flags, std::initializer_list<const char*> lines) {
    EXPECT_EQ(run(file, flags), 0);
    for (const char* line : lines) EXPECT_THAT(output_, HasSubstr(line));
  };
  // The head, of radius 0.25, is at x = 0 a quarter of the way from -1 to 3.
  expect("--shot 1", {"0.0312 s, 93.8 ms before the newest snapshot", "25% of the way",
                      R"(At 9.75 it hit part 0 "head" of entity 7 (team 2), at (0, 0, -9.75): 30 )",
                      "This is what the server answered"});
  // Two degrees of recoil: 10 sin 2° - 0.25 is 0.09899.
  expect("--shot 2 --shooter 3",
         {"2° up; round 2 of a burst", R"(It missed part 0 "head" of entity 7 (team 2) by 0.09)",
          "No damage"});
  expect("--shot 2 --shooter 4", {"Ray 3 of 3"});
  expect("--shot 3", {"0.5000 s, which was too far back", "saw the world at 0.7500 s",
                      R"(At 6 it hit triangle 0 of the level, made of "brick")",
                      "Had it gone on, it would have missed", "by 4.75, at 10"});
  expect("--shot 4", {R"(refused, and not fired: weapon is "sword")"});
  expect("--shot 9", {"Tick 102 failed"});
  EXPECT_EQ(run(file, "--shot 2"), 1);
  EXPECT_EQ(run(file, "--shooter 3"), 2);
  EXPECT_EQ(run(file, "--shot -1"), 2);
  expect("--shot 1 --tick 0101", {"in tick 101"});
}

TEST_F(ReplayCommand, NamesTheTickShotAndFieldOfAForgedResult) {
  std::string thirty;
  std::string forty;
  append_number(30.0F, thirty);
  append_number(40.0F, forty);
  const fs::path file = forged(record(duel_ticks()), [&](Record& record) {
    if (const size_t at = record.content.find(thirty); at != std::string::npos)
      record.content.replace(at, 4, forty);
  });
  EXPECT_EQ(run(file), 1);
  EXPECT_THAT(output_, HasSubstr("tick 101 differs: for shot 1 by shooter 3, damage[0].amount is "
                                 "30, not 40 as recorded"));
  EXPECT_EQ(run(file, "--shot 1"), 1);
  EXPECT_THAT(output_, HasSubstr("NOT what the server answered"));
}

TEST_F(ReplayCommand, SaysWhenTheResultsVersionIsAnother) {
  (void)run(forged(record(duel_ticks()), [](Record& record) {
    if (record.kind == RecordKind::kStart) record.content[0] = 99;
  }));
  EXPECT_THAT(output_, HasSubstr("This match has results version 99 and this Salvo has"));
}

TEST_F(ReplayCommand, DoesNotCompareFieldsThatAnOlderResultsVersionLacked) {
  const auto request = parsed<v1::PlayRequest>(R"({
    "setup": {"weapons": {"gun": {"range": 99, "damage": 5}}, "materials": {"unused": {}},
      "bodies": {"door": {"parts": [{"sphere": {"radius": 1}, "role": "ROLE_OBSTACLE"}]}}},
    "snapshots": [{"entities": [{"id": 1, "body": "door", "pose": {"position": {"x": 5}}}]},
                  {"time": 0.5}],
    "shots": [{"id": 1, "weapon": "gun", "aim": {"x": 1}, "view_time": 0}]})");
  const fs::path file = record({request});
  v1::PlayResponse old = responses_.at(0);
  v1::Damage& damage = *old.mutable_results(0)->mutable_damage(0);
  ASSERT_TRUE(damage.stale() && old.warnings_size() == 1);
  damage.clear_stale();
  damage.clear_parts();
  old.clear_warnings();
  for (const uint32_t version : {1U, kResultsVersion}) {
    old.set_results_version(version);
    const auto make_old = [&](Record& record) {
      if (record.kind == RecordKind::kStart) record.content[0] = static_cast<char>(version);
      if (record.kind == RecordKind::kTick) record.content = tick_content(request, old, {2, 0});
    };
    EXPECT_EQ(run(forged(file, make_old)), version == 1 ? 0 : 1) << output_;
    EXPECT_EQ(run(forged(file, make_old), "--shot 1"), version == 1 ? 0 : 1);
    EXPECT_THAT(output_, HasSubstr("5 damage to entity 1, which has since left or teleported"));
  }
}

TEST_F(ReplayCommand, ReplaysCastsAndExplainsABlendAfterAParentHasGone) {
  const Ticks ticks = {parsed<v1::PlayRequest>(R"({
    "setup": {"weapons": {"gun": {"range": 99, "damage": 5}},
              "bodies": {"ball": {"parts": [{"sphere": {"radius": 1}}]}}},
    "snapshots": [
      {"entities": [{"id": 1, "body": "ball"}, {"id": 2, "body": "ball", "parent": 1, "persistent": true}]},
      {"time": 1}, {"time": 2},
      {"time": 3, "entities": [{"id": 3, "body": "ball", "pose": {"position": {"x": 10}}}]},
      {"time": 3.5, "entities": [{"id": 3, "body": "ball", "pose": {"position": {"y": 9}}}]},
      {"time": 4, "entities": [{"id": 3, "body": "ball", "pose": {"position": {"x": 20}}}]}],
    "casts": [{"rays": [0, 0, 0, 1, 0, 0], "with_materials": true}],
    "shots": [{"id": 1, "weapon": "gun", "aim": {"x": 1}, "view_time": 3.5,
               "view_blend": {"from_time": 3, "to_time": 4}}]})")};
  const fs::path file = record(ticks);
  EXPECT_THAT(responses_.at(0).casts().at(0).distances(), ElementsAre(19));
  EXPECT_EQ(run(file), 0) << output_;
  EXPECT_EQ(run(file, "--shot 1"), 0);
  EXPECT_THAT(output_,
              AllOf(HasSubstr("50% of the way from the snapshot at 3.0000 s to the one at 4."),
                    HasSubstr("At 14 it hit")));
}

TEST_F(ReplayCommand, LetsOnlyAnotherReleaseWordAnErrorOtherwise) {
  const fs::path file = record(duel_ticks());
  for (const bool is_another_release : {false, true}) {
    const auto reword = [&](Record& record) {
      if (record.kind == RecordKind::kStart && is_another_release) record.content += "-rc1";
      if (const size_t at = record.content.find("is not in"); at != std::string::npos)
        record.content.replace(at, 9, "is NOT in");
    };
    EXPECT_EQ(run(forged(file, reword)), is_another_release ? 0 : 1);
  }
}

TEST_F(ReplayCommand, TakesAFileThatWasCutShortAndRefusesOtherFiles) {
  const fs::path file = record(duel_ticks());
  fs::resize_file(file, fs::file_size(file) - 30);
  EXPECT_EQ(run(file), 0);
  EXPECT_THAT(output_, AllOf(HasSubstr("ticks     3\n"), HasSubstr("incomplete: the file is cut")));
  for (const auto& [other, message] :
       {std::pair{kStoreTests / "duel.jsonl", "this is not a Salvo recording"},
        {folder_, "this is not a regular file"},
        {folder_ / "none", "cannot be opened"}}) {
    EXPECT_EQ(run(other), 1);
    EXPECT_THAT(output_, HasSubstr(other.string() + ": " + message));
  }
}

TEST_F(ReplayCommand, ConfirmsAMatchFromCudaOnTheReferenceAndReportsOneChangedByte) {
  std::unique_ptr<Backend> cuda;
  try {
    cuda = make_cuda_backend();
  } catch (const BackendError& error) {
    GTEST_SKIP() << error.what();
  }
  Engine engine(std::move(cuda));
  const auto arena = std::make_shared<const Mesh>(make_arena());
  v1::Setup setup = example_setup(mesh_id(arena->data()), 1);
  *setup.add_meshes() = message_of(arena->data());
  BotMatch bots(arena, setup, 1, {.players = 10, .obstacles = 5});
  Ticks ticks(64);
  for (v1::PlayRequest& tick : ticks) (tick = bots.next_tick()).set_detail(v1::DETAIL_HITS);
  const fs::path file = record(engine, ticks);
  EXPECT_EQ(run(file), 0);
  EXPECT_THAT(output_, testing::ContainsRegex("ticks     64\nshots     [1-9][0-9]\nEvery byte"));

  std::string bytes = read_bytes(file);
  bytes[bytes.size() - 1000] ^= 1;
  overwrite(file, bytes);
  EXPECT_EQ(run(file), 1);
  EXPECT_THAT(output_, AllOf(HasSubstr("ticks     63\n"), HasSubstr("fails its checksum")));
}

}  // namespace
}  // namespace salvo
