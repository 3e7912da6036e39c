#include "tools/verify/verify.h"

#include "host/backends/reference/reference_backend.h"
#include "tests/service/rig.h"

namespace salvo {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

/// Flips the last bit of one number of the third shot in each batch.
class OneBitOff final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "faulty"; }
  [[nodiscard]] std::string device() const override { return "faulty"; }

  void run(const Batch& batch) override {
    ReferenceBackend().run(batch);
    for (const FireTask& task : batch.fires) {
      if (task.trials.rounds > 0) continue;
      float& y = task.output->shots[2].direction.y;
      y = std::bit_cast<float>(std::bit_cast<uint32_t>(y) ^ 1U);
    }
  }
};

TEST(Verify, NamesTheShotAndFieldOfAPlantedBitAndWhatItCouldNotRun) {
  std::vector<Candidate> candidates;
  candidates.push_back({"sound", std::make_unique<Engine>(make_cpu_backend()), ""});
  candidates.push_back({"absent", nullptr, "no such device"});
  std::ostringstream clean;
  EXPECT_TRUE(verify(arena_level(), 40, candidates, clean));
  EXPECT_THAT(clean.str(),
              testing::ContainsRegex("sound +same bytes\nabsent +not run: no such device"));

  candidates.push_back({"faulty", std::make_unique<Engine>(std::make_unique<OneBitOff>()), ""});
  std::ostringstream report;
  EXPECT_FALSE(verify(arena_level(), 40, candidates, report));
  EXPECT_THAT(report.str(),
              testing::ContainsRegex("faulty +DIFFERS at shot 2 .*: direction.y is "));
}

TEST(Verify, EstimatesAreTheSameOnAnyBackendHoweverTheyAreCut) {
  v1::EstimateRequest request =
      describe(make_conformance_scene(arena_level(), 0, {.shots = 600})).estimate;
  request.set_trials(100);
  v1::Scenario& walled_off = *request.add_scenarios() = request.scenarios(1);
  walled_off.mutable_shot()->set_weapon("tactical");
  walled_off.mutable_shot()->mutable_origin()->set_y(-50);
  walled_off.mutable_shot()->clear_segment();
  walled_off.mutable_shot()->clear_eye();
  request.mutable_setup()->clear_voxels();
  (*request.mutable_setup()->mutable_weapons())["tactical"] =
      from_json<v1::Weapon>(R"({"range": 99, "tactical": {}})");
  *request.mutable_setup()->add_meshes() = upload_of(arena_level()->data()).mesh();
  const v1::EstimateResponse expected =
      Engine(std::make_unique<ReferenceBackend>()).estimate(request);
  ASSERT_GE(std::ranges::count_if(expected.estimates(),
                                  [](const auto& one) { return one.mean_damage() > 0; }),
            3);
  ASSERT_EQ(expected.estimates().rbegin()->status(), v1::STATUS_NO_PATH);
  EXPECT_EQ(differences(LiveServer().client.estimate(request), expected), "");
  Engine finely(make_cpu_backend(), {}, {.small_cost = 50, .slice_cost = 50});
  EXPECT_EQ(differences(finely.estimate(request), expected), "");
}

TEST(Verify, TellsZeroFromNegativeZeroAndAMissingEntry) {
  EXPECT_EQ(differences(from_json<v1::CastResponse>(R"({"normals": [1, -0.0]})"),
                        from_json<v1::CastResponse>(R"({"normals": [1, 0]})")),
            "normals[1] is -0, not 0");
  EXPECT_EQ(differences(from_json<v1::CastResponse>(R"({"parts": [1]})"), v1::CastResponse()),
            "parts has 1 entries, not 0");
}

void collect_declared(const Descriptor& type, std::set<std::string>& names) {
  for (int i = 0; i < type.field_count(); ++i) {
    names.emplace(type.field(i)->full_name());
    if (type.field(i)->message_type() != nullptr)
      collect_declared(*type.field(i)->message_type(), names);
  }
}

void strike_set(const Message& message, std::set<std::string>& names) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    names.erase(std::string(field->full_name()));
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) strike_set(reflection.GetMessage(message, field), names);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      strike_set(reflection.GetRepeatedMessage(message, field, i), names);
    }
  }
}

TEST(Verify, SetsEveryFieldOfARequestAndNoShotIsRefused) {
  std::set<std::string> unset;
  for (const Descriptor* type : {v1::FireRequest::descriptor(), v1::CastRequest::descriptor()})
    collect_declared(*type, unset);
  for (const char* name :
       {"Weapon.attachments", "Shot.segment", "Part.yields", "Material.see_through"}) {
    ASSERT_TRUE(unset.contains(std::string("salvo.v1.") + name));
  }
  Engine engine(make_cpu_backend());
  (void)engine.put_mesh(upload_of(arena_level()->data()));
  std::set<std::string> outcomes;
  for (uint32_t seed = 0; seed < kConformanceVariants; ++seed) {
    const ConformanceRequests requests =
        describe(make_conformance_scene(arena_level(), seed, {.shots = 500, .rays = 10}));
    strike_set(requests.fire, unset);
    strike_set(requests.cast, unset);
    const v1::FireResponse response = engine.fire(requests.fire);
    strike_set(resuming(requests.fire, response), unset);
    for (const v1::ShotResult& result : response.results()) {
      ASSERT_EQ(result.error(), "");
      outcomes.insert({Status_Name(result.status()), AssistKind_Name(result.assist())});
      for (const v1::Hit& hit : result.hits()) outcomes.insert(HitKind_Name(hit.kind()));
    }
  }
  EXPECT_THAT(unset, testing::IsEmpty());
  EXPECT_THAT(outcomes, testing::SizeIs(2 + v1::AssistKind_ARRAYSIZE + v1::HitKind_ARRAYSIZE));
}

}  // namespace
}  // namespace salvo
