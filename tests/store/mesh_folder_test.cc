#include "service/recording/mesh_folder.h"

#include <future>
#include <latch>

#include "tests/store/studio.h"

namespace salvo {
namespace {

/// From Python's hashlib, over the layout in docs/api.md.
const std::string kGlassId = "f7173148fd3fdd7ed6818626c7a828197f93f2daf025524e0ee7de56225c503e";

v1::Mesh glass_triangle() {
  return parsed<v1::Mesh>(R"({"positions": [0,0,0, 1,0,0, 0,2,0], "indices": [0,1,2],
                              "material_indices": [1], "materials": ["unused", "glass"]})");
}

/// A row of separate triangles.
v1::Mesh row_at(float height, uint32_t triangles = 100) {
  MeshData data;
  for (uint32_t i = 0; i < 3 * triangles; ++i) {
    data.positions.push_back({static_cast<float>(i), height, i % 3 == 1 ? 1.0F : 0.0F});
    data.indices.push_back(i);
  }
  return message_of(data);
}

class StoredMeshes : public Studio {
 protected:
  /// A server's store, as it is after a start.
  std::unique_ptr<MeshStore> start(const Limits& limits = {}) {
    auto store = std::make_unique<MeshStore>(limits, [this](const SharedMesh&) { ++bvhs_built_; });
    keep_meshes_in(*store, folder_ / "meshes", warn());
    return store;
  }

  [[nodiscard]] fs::path file_of(const std::string& id) const {
    return folder_ / "meshes" / (id + ".mesh");
  }

  [[nodiscard]] static std::string answer_to_get(MeshStore& store, const std::string& id) {
    return failure_of([&] { return store.get(id, Field().field("level")); });
  }

  std::atomic<int> bvhs_built_ = 0;
};

TEST_F(StoredMeshes, OutlastARestartAndReachAnotherReplica) {
  const auto replica = start();
  EXPECT_EQ(start()->put(glass_triangle(), {}).id, kGlassId);
  EXPECT_THAT(files_in(folder_ / "meshes"), ElementsAre(file_of(kGlassId)));
  const auto restarted = start();
  for (MeshStore* store : {replica.get(), restarted.get()}) {
    EXPECT_TRUE(store->would_load(kGlassId));
    EXPECT_EQ(message_of(store->get(kGlassId, {})->data()).SerializeAsString(),
              glass_triangle().SerializeAsString());
    EXPECT_FALSE(store->would_load(kGlassId));
  }
  EXPECT_FALSE(MeshStore({}, nullptr).would_load(kGlassId));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(StoredMeshes, TheFirstReleasesFileOpens) {
  const auto store = start();
  fs::copy(kStoreTests / "fixtures" / (kGlassId + ".mesh"), file_of(kGlassId));
  EXPECT_EQ(material_name(store->get(kGlassId, {})->data(), 0), "glass");
}

TEST_F(StoredMeshes, EveryChangedByteAndEveryCutIsReportedAndCountsAsMissing) {
  (void)start()->put(glass_triangle(), {});
  const std::string whole = read_bytes(file_of(kGlassId));
  std::vector<std::string> damaged = {whole + '\0'};
  for (size_t at = 0; at < whole.size(); ++at) {
    damaged.push_back(whole.substr(0, at));
    damaged.emplace_back(whole)[at] ^= 0x10;
  }
  const auto store = start();
  for (const std::string& bytes : damaged) {
    warnings_.clear();
    overwrite(file_of(kGlassId), bytes);
    ASSERT_THAT(answer_to_get(*store, kGlassId), HasSubstr("a mesh that this server lacks"));
    ASSERT_THAT(warnings_, ElementsAre(HasSubstr(file_of(kGlassId).string())));
  }
  (void)store->put(glass_triangle(), {});
  EXPECT_EQ(read_bytes(file_of(kGlassId)), whole);
}

TEST_F(StoredMeshes, AFileUnderAnotherMeshsNameIsRemoved) {
  fs::rename(file_of(start()->put(row_at(0), {}).id), file_of(kGlassId));
  EXPECT_THAT(answer_to_get(*start(), kGlassId), HasSubstr("lacks"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("is not the mesh that the file is named for")));
  EXPECT_FALSE(fs::exists(file_of(kGlassId)));
}

TEST_F(StoredMeshes, ALaterReleasesFileIsLeftForIt) {
  const auto store = start();
  overwrite(file_of(kGlassId), std::string("SALVOMSH\2\0\0\0", 12));
  EXPECT_THAT(answer_to_get(*store, kGlassId), HasSubstr("lacks"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("format version 2")));
  EXPECT_TRUE(fs::exists(file_of(kGlassId)));
}

TEST_F(StoredMeshes, AnIdNeverLeadsOutOfTheFolder) {
  const auto store = start();
  const std::string padding(61, 'a');
  overwrite(folder_ / (padding + ".mesh"), "not ours");
  for (const std::string& id : {"../" + padding, (folder_ / padding).string(),
                                std::string(64, '\0'), kGlassId + "0", std::string()}) {
    EXPECT_FALSE(store->would_load(id));
    EXPECT_THAT(answer_to_get(*store, id), HasSubstr("lacks"));
  }
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_EQ(read_bytes(folder_ / (padding + ".mesh")), "not ours");
}

TEST_F(StoredMeshes, TheFolderKeepsToTheLimitAndDropsTheLeastRecentlyUsed) {
  Limits limits;
  limits.mesh_store_bytes = 100'000;
  const auto store = start(limits);
  overwrite(folder_ / "meshes" / "notes.txt", "");
  std::vector<std::string> ids;
  for (int n = 0; n < 60; ++n) {
    ids.push_back(store->put(row_at(static_cast<float>(n)), {}).id);
    // File times are too coarse to tell these apart.
    fs::last_write_time(file_of(ids.back()),
                        fs::file_time_type::clock::now() - std::chrono::minutes(60 - n));
    (void)start(limits)->get(ids[0], {});
    size_t bytes = 0;
    for (const fs::path& file : files_in(folder_ / "meshes")) bytes += fs::file_size(file);
    ASSERT_LE(bytes, limits.mesh_store_bytes);
  }
  EXPECT_FALSE(fs::exists(file_of(ids[1])));
  EXPECT_TRUE(fs::exists(file_of(ids[50])));
  EXPECT_TRUE(fs::exists(folder_ / "meshes" / "notes.txt"));
}

TEST_F(StoredMeshes, AMeshInMemoryKeepsItsFileHoweverOld) {
  Limits limits;
  limits.mesh_store_bytes = 100'000;
  const auto store = start(limits);
  const StoredMesh held = store->put(row_at(-1), {});
  fs::last_write_time(file_of(held.id), fs::file_time_type::clock::now() - std::chrono::hours(9));
  for (int n = 0; n < 60; ++n) (void)store->put(row_at(static_cast<float>(n)), {});
  EXPECT_LT(files_in(folder_ / "meshes").size(), 30U);
  EXPECT_TRUE(fs::exists(file_of(held.id)));
}

TEST_F(StoredMeshes, WhatACrashLeftIsClearedButNotWhatAReplicaIsWriting) {
  (void)start();
  const fs::path left = folder_ / "meshes" / (kGlassId + ".1.unfinished");
  const fs::path in_flight = folder_ / "meshes" / (kGlassId + ".2.unfinished");
  overwrite(left, "");
  overwrite(in_flight, "");
  fs::last_write_time(left, fs::file_time_type::clock::now() - std::chrono::hours(2));
  (void)start();
  EXPECT_THAT(files_in(folder_ / "meshes"), ElementsAre(in_flight));
}

TEST_F(StoredMeshes, AFullDiskCostsOneWarningAndNoRequest) {
  const auto store = start();
  {
    const FileSizeLimit full(100);
    for (int n = 0; n < 3; ++n) (void)store->get(store->put(row_at(0), {}).id, {});
  }
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("cannot be written")));
  EXPECT_THAT(files_in(folder_ / "meshes"), IsEmpty());
}

TEST_F(StoredMeshes, ALoadedMeshKeepsToThisServersLimits) {
  const std::string id = start()->put(row_at(0), {}).id;
  Limits limits;
  limits.triangles = 99;
  EXPECT_EQ(answer_to_get(*start(limits), id), "level has 100 triangles, and the limit is 99");
  EXPECT_TRUE(fs::exists(file_of(id)));
}

TEST_F(StoredMeshes, OneThatCannotFitIsRefusedBeforeItsBvhIsBuilt) {
  Limits limits;
  limits.mesh_store_bytes = 60'000;  // Its triangles alone take 48,000.
  EXPECT_THAT(failure_of([&] { return start(limits)->put(row_at(0, 1000), {}); }),
              HasSubstr("the mesh store is full"));
  EXPECT_EQ(bvhs_built_, 0);
  EXPECT_THAT(files_in(folder_ / "meshes"), IsEmpty());
}

TEST_F(StoredMeshes, ClientsThatSendOrNameOneAtOnceShareOneBuild) {
  constexpr int kClients = 6;
  const v1::Mesh mesh = row_at(0, 20000);
  const std::string id = mesh_id(read_mesh(mesh, kMaxMeshTriangles, {}));
  for (const bool is_on_disk : {false, true}) {
    const auto store = start();
    bvhs_built_ = 0;
    std::latch together(kClients);
    std::vector<std::future<SharedMesh>> clients(kClients);
    for (auto& client : clients) {
      client = std::async(std::launch::async, [&] {
        together.arrive_and_wait();
        return is_on_disk ? store->get(id, {}) : store->put(mesh, {}).mesh;
      });
    }
    for (auto& client : clients) {
      const SharedMesh got = client.get();
      EXPECT_EQ(got, store->get(id, {}));
    }
    EXPECT_EQ(bvhs_built_, 1);
  }
}

}  // namespace
}  // namespace salvo
