// Whatever one client, log reader or disk does to a real server, other matches keep their ticks.
#include <fcntl.h>
#include <sys/socket.h>

#include <csignal>
#include <future>

#include "tests/ops/greedy.h"
#include "tests/ops/served.h"

namespace salvo {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr size_t kMemoryCap = 160 * kMebibyte;
const std::string kGoodToken = "a-token-of-some-length";

/// The address sanitizer alone takes hundreds of megabytes.
class CappedMemory : public testing::Test {
 protected:
  void SetUp() override {
    if (!kMemoryIsMeasurable) GTEST_SKIP() << "a sanitizer's memory is past any small limit";
    server_.emplace(std::vector{"--max-memory-bytes=" + std::to_string(kMemoryCap),
                                std::string("--log-level=trace")});
  }

  void TearDown() override {
    if (!server_) return;
    EXPECT_LT(server_->peak_resident_bytes(), kMemoryCap);
  }

  std::optional<Served> server_;
};

/// A small match, whose first snapshot is the only one with the ball in the line of fire.
class Bystander {
 public:
  explicit Bystander(const Served& server, const ClientAccess& access = {})
      : stream_(server.address, access) {
    (void)stream_.ask(tick_of(kRangeSetup + "," + ball_snapshot(0, 0)));
    for (int n = 1; n < 32; ++n) (void)stream_.ask(tick_of(ball_snapshot(n / 64.0, 9)));
  }

  void expect_unharmed() {
    const v1::PlayResponse response = stream_.ask(tick_of(one_shot(R"("view_time": 0)")));
    ASSERT_EQ(response.error(), "");
    EXPECT_THAT(response.warnings(), IsEmpty());
    EXPECT_EQ(response.results(0).damage_size(), 1);
  }

 private:
  PlayStream stream_;
};

/// Returns the first response with a warning or an error.
v1::PlayResponse hoard_until_told(PlayStream& stream, v1::PlayRequest& tick) {
  v1::PlayResponse response;
  for (int n = 0; n < 1000 && response.warnings().empty() && response.code() == 0; ++n)
    response = stream.ask(advanced(tick));
  return response;
}

TEST(SlowWork, LeavesTheSharedThreadsAndStopsWhenItsStreamIsClosed) {
  const Served server({"--log-level=trace"});
  // Each of these rays tests every triangle, so a tick would take a quarter of a minute.
  const v1::PlayRequest first = first_tick_in_heap(600000);
  v1::PlayRequest slow;
  add_rays_along_z(*slow.add_casts(), 8000);
  std::deque<PlayStream> hogs;
  for (int n = 0; n < 6; ++n) ASSERT_EQ(hogs.emplace_back(server.address).ask(first).error(), "");
  for (PlayStream& hog : hogs) ASSERT_TRUE(hog.call->Write(slow));
  ASSERT_TRUE(Program::poll_until(
      [&] { return server.metric(R"(salvo_slow_jobs_total{kind="tick"})") == 6; }));

  Bystander(server).expect_unharmed();
  PlayStream large(server.address);
  v1::PlayRequest many_rays = tick_of(kRangeSetup);
  add_rays_along_z(*many_rays.add_casts(), 20000);
  EXPECT_EQ(large.ask(many_rays).casts(0).distances_size(), 20000);
  EXPECT_EQ(Client(server.address).cast(fan_of_rays(20000)).distances_size(), 20000);

  for (PlayStream& hog : hogs) hog.context.TryCancel();
  EXPECT_TRUE(server.wait_until([&] { return server.metric("salvo_streams") == 1; }));
  EXPECT_EQ(server.metric(R"(salvo_rays_total{backend="cpu"})"), 1 + 2 * 20000)
      << "none of the slow ticks should have got to its end";
}

TEST(SlowWork, IsAnsweredInFullHoweverItsTrianglesOverlap) {
  const Served server({"--max-work=1000"});
  PlayStream stream(server.address);
  (void)stream.ask(first_tick_in_heap(100000));
  v1::PlayRequest tick;
  add_rays_along_z(*tick.add_casts(), kMemoryIsMeasurable ? 1000 : 200);
  for (int n = 0; n < 2; ++n) {
    const v1::PlayResponse response = stream.ask(tick);
    ASSERT_EQ(response.error(), "");
    EXPECT_THAT(response.casts(0).distances(), testing::Each(5));
    EXPECT_THAT(response.casts(0).triangles(), testing::Each(0));
  }
  EXPECT_EQ(server.metric(R"(salvo_slow_jobs_total{kind="tick"})"), 2);
}

TEST(SlowWork, ASmallTickThatLooksAtAHugeHistoryGivesTheSameAnswerWhereverItEndsUp) {
  const Served server;
  Engine engine(make_cpu_backend());
  Match match;
  PlayStream stream(server.address);
  const auto play = [&](const v1::PlayRequest& tick) {
    EXPECT_EQ(differences(stream.ask(tick), engine.play(match, tick)), "");
  };
  play(hoarders_setup());
  v1::PlayRequest men = tick_of_men(2000);
  v1::PlayRequest shots;
  for (int n = 1; n <= 20; ++n) {
    *shots.add_shots() = tick_of(one_shot(R"("origin": {"y": 1})")).shots(0);
    shots.mutable_shots()->rbegin()->set_view_time((n + 0.5) / 64);
  }
  men.clear_shots();
  for (int n = 1; n <= 20; ++n) play(advanced(men));
  play(shots);
}

TEST_F(CappedMemory, AHoardersHistoryIsCutShortByNameAndNoOthers) {
  Bystander bystander(*server_);
  // The first sends poses, and the others wake persistent entities that then settle again.
  std::deque<PlayStream> hoarders;
  for (const bool is_persistent : {false, true, true}) {
    PlayStream& hoarder = hoarders.emplace_back(server_->address);
    (void)hoarder.ask(hoarders_setup());
    v1::PlayRequest tick = tick_of_men(1000);
    v1::PlayResponse response;
    for (int n = 0; n < 1000 && response.warnings().empty(); ++n) {
      for (v1::Entity& man : *tick.mutable_snapshots(0)->mutable_entities()) {
        man.set_persistent(is_persistent);
        man.set_id((man.id() + 999) % 4000 + 1);
      }
      response = hoarder.ask(advanced(tick));
      ASSERT_EQ(response.error(), "");
    }
    EXPECT_THAT(response.warnings(), ElementsAre(AllOf(HasSubstr("the history was cut short"),
                                                       HasSubstr(std::to_string(kMemoryCap)))));
    EXPECT_TRUE(response.results(0).clamped());
    bystander.expect_unharmed();
  }
  EXPECT_GT(server_->metric("salvo_trimmed_histories_total"), 0);
}

TEST_F(CappedMemory, AnIdleHoarderGivesWayToANewMatch) {
  PlayStream hoarder(server_->address);
  (void)hoarder.ask(hoarders_setup());
  v1::PlayRequest tick = tick_of_men(1000);
  (void)hoard_until_told(hoarder, tick);
  const double hoarded = server_->metric(R"(salvo_memory_bytes{use="streams"})");

  // Alone it would be left half of the hoarder's size, but it is the smaller.
  PlayStream newcomer(server_->address);
  (void)newcomer.ask(hoarders_setup());
  v1::PlayRequest own = tick_of_men(1000);
  (void)hoard_until_told(newcomer, own);
  const double ratio = own.snapshots(0).time() / tick.snapshots(0).time();
  EXPECT_GT(ratio, 0.6);
  EXPECT_LT(server_->metric(R"(salvo_memory_bytes{use="streams"})"), 1.4 * hoarded);
  EXPECT_THAT(hoarder.ask(tick_of(one_shot())).warnings(), ElementsAre(HasSubstr("cut short")));
}

TEST_F(CappedMemory, BodiesCountForAsLongAsAnEntityHoldsThem) {
  Bystander bystander(*server_);
  PlayStream hoarder(server_->address);
  (void)hoarder.ask(tick_of(kRangeSetup));
  v1::PlayRequest tick = tick_of(ball_snapshot(0, 0));
  v1::Body& ball = (*tick.mutable_add_bodies())["ball"];
  while (ball.parts_size() < 1024) ball.add_parts()->mutable_sphere()->set_radius(1);
  v1::Entity& entity = *tick.mutable_snapshots(0)->mutable_entities(0);
  entity.set_persistent(true);
  v1::PlayResponse response;
  for (int n = 1; n < 2000 && response.code() == 0; ++n) {
    entity.set_id(n);
    ball.mutable_eye()->set_y(static_cast<float>(n));
    response = hoarder.ask(advanced(tick));
  }
  EXPECT_THAT(response.error(), HasSubstr("the stream would hold about"));
  EXPECT_EQ(hoarder.ask({}).error(), "");
  bystander.expect_unharmed();
}

TEST_F(CappedMemory, ASmallRequestForManyHitsIsRefusedAsTheyComeIn) {
  Bystander bystander(*server_);
  EXPECT_THAT(refusal_of([&] { return Client(server_->address).fire(shots_through_smoke(8)); }),
              AllOf(HasSubstr("8: the request would take about"), HasSubstr("of memory")));
  bystander.expect_unharmed();
}

TEST_F(CappedMemory, UploadsThatFillTheBuffersCostOnlyTheirOwnConnections) {
  Bystander bystander(*server_);
  const std::string huge(200 * kMebibyte, '\0');
  for (int n = 0; n < 3; ++n) {
    EXPECT_FALSE(call_with_bytes(open_channel(server_->address), "PutMesh", huge).status.ok());
    bystander.expect_unharmed();
  }
  EXPECT_TRUE(server_->wait_for_log("still arriving"));
}

TEST(Memory, HitsAreKeptToTheLimitOnRequestsToo) {
  const Served server({"--max-request-memory-bytes=64000000"});
  EXPECT_THAT(refusal_of([&] { return Client(server.address).fire(shots_through_smoke(8)); }),
              HasSubstr("the limit of 64000000 bytes of request memory"));
}

TEST(Memory, AStreamDoesNotPinMeshesThatNoBodyUses) {
  const Served server({"--max-mesh-store-bytes=1000000"});
  PlayStream stream(server.address);
  (void)stream.ask(tick_of(kRangeSetup));
  v1::PlayRequest tick;
  tick.add_add_meshes();
  // Each takes over a tenth of the store.
  for (int n = 0; n < 30; ++n) {
    *tick.mutable_add_meshes(0) = strip_of(2000, static_cast<float>(n)).mesh();
    ASSERT_EQ(stream.ask(tick).error(), "");
  }
  const std::string last = mesh_id(read_mesh(tick.add_meshes(0), SIZE_MAX, {}));
  EXPECT_EQ(
      stream.ask(tick_of(R"("add_bodies": {"b": {"parts": [{"mesh": ")" + last + "\"}]}}")).error(),
      "");
}

TEST(Start, WithTooLittleMemoryOrTooManyThreadsIsAnError) {
  Program cramped({"serve", "--backend=cpu", "--listen=127.0.0.1:0", "--max-memory-bytes=1000000"});
  EXPECT_EQ(cramped.wait(), 1);
  EXPECT_THAT(cramped.log(), HasSubstr("1000000 bytes of memory is too low"));
  if (!kMemoryIsMeasurable) return;
  Program crowded({"serve", "--backend=cpu", "--listen=127.0.0.1:0", "--threads=1024"});
  EXPECT_EQ(crowded.wait(), 1);
  EXPECT_THAT(crowded.log(), HasSubstr("cannot start a thread"));
}

TEST(Log, ThatNobodyReadsDropsLinesAndHoldsUpNeitherTicksNorTheStop) {
  int ends[2] = {};
  ASSERT_EQ(pipe2(ends, O_CLOEXEC), 0);
  ASSERT_GT(fcntl(ends[1], F_SETPIPE_SZ, 4096), 0);
  Served server({"--log-level=debug", "--drain-seconds=0"}, {}, {.log_descriptor = ends[1]});
  PlayStream match(server.address);
  (void)match.ask(tick_of(kRangeSetup));
  for (int n = 0; n < 4500; ++n) ASSERT_EQ(match.ask({}).code(), 0);
  EXPECT_GT(server.metric("salvo_dropped_log_lines_total"), 0);
  match.context.TryCancel();
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
  for (const int end : ends) close(end);
}

TEST(Tokens, ThatAreRemovedEndTheirStreamsAndNoOthers) {
  const std::string removed = "a-token-that-will-be-removed";
  const Served server({"--token-file", save_file("tokens", kGoodToken + "\n" + removed)});
  Bystander bystander(server, {.token = kGoodToken});
  PlayStream stream(server.address, {.token = removed});
  EXPECT_EQ(stream.ask(tick_of(kRangeSetup)).code(), 0);
  save_file("tokens", kGoodToken);
  server.signal(SIGHUP);
  EXPECT_EQ(stream.ending().error_code(), grpc::UNAUTHENTICATED);
  bystander.expect_unharmed();
}

TEST(Overload, ConnectionsThatNeverAuthenticateKeepNobodyOut) {
  const Served server({"--token-file", save_file("tokens", kGoodToken)});
  Bystander early(server, {.token = kGoodToken});
  // The server may have 256 open files.
  std::vector<int> idle;
  for (const std::string& address : {server.address, server.health_address}) {
    for (int n = 0; n < 300; ++n) idle.push_back(connect_to(address));
  }
  Bystander(server, {.token = kGoodToken}).expect_unharmed();
  EXPECT_EQ(health_of(open_channel(server.health_address)), "SERVING");
  early.expect_unharmed();
  read_until_closed(idle.front());
  for (const int link : idle) close(link);
}

TEST(Disk, ALimitOnFileSizesCostsOnlyTheFiles) {
  const std::filesystem::path folder = std::filesystem::path(save_file("any", "")).parent_path();
  const Served server({"--mesh-dir", folder / "meshes", "--record", folder / "cut"});
  server.limit_file_bytes(4096);
  PlayStream stream(server.address);
  EXPECT_EQ(stream.ask(first_tick_in_heap(10000)).error(), "");
  for (const char* event : {"mesh_dir_error", "record_error"})
    EXPECT_TRUE(server.wait_for_log(event));
  EXPECT_EQ(stream.ask(tick_of(one_shot())).error(), "");
}

TEST(Disk, RecordingsHaveTheirMatchesNamesAndTheOldestAreDeleted) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(save_file("any", "")).parent_path() / "recordings";
  fs::create_directories(folder);
  const auto plant = [&](const std::string& name, size_t bytes, int days_old) {
    fs::rename(save_file("planted", std::string(bytes, 'x')), folder / name);
    fs::last_write_time(folder / name,
                        fs::file_time_type::clock::now() - std::chrono::days(days_old));
  };
  plant("20200101T000000Z-0123456789abcdef-expired.salvo", 10, 9);
  plant("20200102T000000Z-0123456789abcdef-older.salvo", 40000, 3);
  plant("20200103T000000Z-0123456789abcdef.salvo", 40000, 2);
  plant("evidence.salvo", 90000, 9);
  Served server({"--record", folder, "--record-max-days=7", "--record-max-bytes=100000"});
  {
    PlayStream stream(server.address);
    v1::PlayRequest first = first_tick_in_heap(10000);  // 30 kB.
    first.mutable_setup()->set_match_name("../Final <é>");
    EXPECT_EQ(stream.ask(first).error(), "");
    stream.call->WritesDone();
    EXPECT_TRUE(stream.ending().ok());
  }
  server.signal(SIGTERM);
  ASSERT_EQ(server.wait(), 0);
  std::set<std::string> names;
  for (const fs::directory_entry& file : fs::directory_iterator(folder))
    names.insert(file.path().filename());
  EXPECT_THAT(names, ElementsAre("20200103T000000Z-0123456789abcdef.salvo",
                                 testing::EndsWith("-___Final_____.salvo"), "evidence.salvo"));
}

}  // namespace
}  // namespace salvo
