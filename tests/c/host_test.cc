// How the library and its host process affect each other.
#include <pthread.h>

#include <cfenv>
#include <fstream>
#include <regex>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "tests/c/handles.h"

namespace salvo {
namespace {

using testing::Not;

std::string output_of(const std::string& command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string text;
  for (int c = 0; pipe && (c = fgetc(pipe.get())) != EOF;) text += static_cast<char>(c);
  return text;
}

std::set<std::string> matches_in(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

TEST(LibraryFile, ExportsWhatItsHeaderDeclaresAndNothingElse) {
  std::ostringstream header;
  header << std::ifstream(SALVO_SOURCE_DIR "/include/salvo.h").rdbuf();
  const auto declared = matches_in(header.str(), R"(\nSALVO_API [^(]* (\w+)\()");
  EXPECT_THAT(declared, testing::Contains("salvo_fire"));
  EXPECT_EQ(matches_in(output_of("nm -D --defined-only '" SALVO_LIBRARY_FILE "'"), R"((\S+)\n)"),
            declared);
}

TEST(LibraryFile, HasAFunctionForEachRpc) {
  const std::string symbols = output_of("nm -D --defined-only '" SALVO_LIBRARY_FILE "'");
  const auto& service = *v1::FireRequest::descriptor()->file()->service(0);
  for (int i = 0; i < service.method_count(); ++i) {
    std::string name = " salvo";
    for (const char c : service.method(i)->name())
      name += std::isupper(c) != 0 ? std::string{'_', static_cast<char>(c | 0x20)} : std::string{c};
    EXPECT_THAT(symbols, HasSubstr(name + "\n"));
  }
}

TEST(LibraryFile, IsVersionedAndNeedsNeitherGrpcNorFullProtobuf) {
  const std::string dynamic = output_of("readelf -d '" SALVO_LIBRARY_FILE "'");
  EXPECT_THAT(dynamic, HasSubstr("[libsalvo.so.0]"));
  EXPECT_THAT(dynamic, Not(HasSubstr("libgrpc")));
  EXPECT_THAT(dynamic, Not(HasSubstr("libprotobuf.so")));
}

// A second registration of these protos would have aborted this program before main.
TEST(LibraryHost, MayLinkTheSameProtosWithFullProtobuf) {
  const auto* pool = google::protobuf::DescriptorPool::generated_pool();
  EXPECT_EQ(pool->FindMessageTypeByName("salvo.v1.Shot"), v1::Shot::descriptor());
  EXPECT_EQ(damage_to_ball(open_engine()), 10);
}

void flush_tiny_numbers_to_zero() {
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | 0x8040U);
#else
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | (1U << 24U));
#endif
}

bool tiny_numbers_are_flushed() {
  const volatile float smallest_normal = std::numeric_limits<float>::min();
  return smallest_normal / 2 == 0;
}

TEST(LibraryHost, MayFlushToZeroRoundUpAndTrap) {
  // With flush-to-zero, this damage would be 0 and this aim refused. This many shots go to the
  // engine's own threads, which were started from a thread in that mode.
  v1::FireRequest tiny = shot_at_ball();
  (*tiny.mutable_setup()->mutable_weapons())["gun"].set_damage(1e-40F);
  tiny.mutable_shots(0)->mutable_aim()->set_z(-1e-40F);
  for (int i = 0; i < 10000; ++i) *tiny.add_shots() = tiny.shots(0);
  v1::EstimateRequest estimate;
  *estimate.mutable_setup() = tiny.setup();
  *estimate.mutable_snapshots() = tiny.snapshots();
  *estimate.add_scenarios()->mutable_shot() = tiny.shots(0);
  estimate.mutable_scenarios(0)->mutable_shot()->set_target(5);
  const v1::PutMeshRequest upload = upload_of(arena_level()->data());
  const v1::FireRequest varied =
      describe(make_conformance_scene(arena_level(), 0, {.shots = 2000})).fire;
  LiveServer live;
  (void)live.client.put_mesh(upload);
  const v1::FireResponse served = live.client.fire(tiny);
  ASSERT_EQ(served.results(0).damage_size(), 1);
  ASSERT_EQ(served.results(0).damage(0).amount(), 1e-40F);

  std::string tiny_outcome;
  std::string varied_outcome;
  std::string estimate_outcome;
  std::jthread([&] {
    flush_tiny_numbers_to_zero();
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    const auto engine = open_engine();
    (void)ask(salvo_put_mesh, engine, upload);
    tiny_outcome = ask(salvo_fire, engine, tiny);
    varied_outcome = ask(salvo_fire, engine, varied);
    estimate_outcome = ask(salvo_estimate, engine, estimate);
    EXPECT_TRUE(tiny_numbers_are_flushed()) << "the caller's mode was not put back";
  }).join();
  EXPECT_TRUE(tiny_outcome == served.SerializeAsString());
  EXPECT_TRUE(varied_outcome == live.client.fire(varied).SerializeAsString());
  EXPECT_TRUE(estimate_outcome == live.client.estimate(estimate).SerializeAsString());
}

TEST(LibraryHost, MayCallFromAThreadWithASmallStack) {
  const auto work = [](void*) -> void* {
    const auto engine = open_engine();
    (void)ask(salvo_put_mesh, engine, upload_of(arena_level()->data()));
    const ConformanceRequests requests =
        describe(make_conformance_scene(arena_level(), 0, {.shots = 20, .rays = 1000}));
    EXPECT_EQ(parsed<v1::FireResponse>(ask(salvo_fire, engine, requests.fire)).results_size(), 20);
    EXPECT_EQ(parsed<v1::CastResponse>(ask(salvo_cast, engine, requests.cast)).distances_size(),
              1000);
    EXPECT_GT(parsed<v1::SightResponse>(ask(salvo_sight, engine, requests.sight)).views_size(), 0);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, size_t{256} << 10U), 0);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, work, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace salvo
