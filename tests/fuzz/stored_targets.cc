// Recordings and stored meshes. Mutations change a record and then fix the checksums.
#include "host/backends/reference/reference_backend.h"
#include "host/conformance/arena.h"
#include "service/recording/mesh_folder.h"
#include "tests/fuzz/calls.h"
#include "tests/fuzz/mutate_message.h"
#include "tools/explain/explain_shot.h"
#include "tools/watch/recorded_match.h"

namespace salvo::fuzz {
namespace {

/// Those before any damage.
std::vector<Record> records_of(const std::string& file, const FileFormat& format) {
  std::vector<Record> records;
  try {
    RecordReader reader(write_scratch("records", file), format);
    while (std::optional<Record> record = reader.next()) records.push_back(std::move(*record));
  } catch (const FileError&) {
    return records;
  }
  return records;
}

void mutate_tick(std::string& content, Random& random) {
  std::string_view rest = content;
  uint32_t memory[2];
  uint64_t length = 0;
  if (!take_number(rest, memory) || !take_number(rest, length) || length > rest.size()) return;
  std::string request(rest.substr(0, length));
  std::string response(rest.substr(length));
  if (const auto way = random() % 8; way == 0) {
    pick(memory, random) = random() % 4;
  } else if (way == 1) {
    mutate_as(v1::PlayResponse(), response, random);
  } else {
    mutate_as(v1::PlayRequest(), request, random);
  }
  content.clear();
  append_number(memory[0], content);
  append_number(memory[1], content);
  append_number(uint64_t{request.size()}, content);
  content += request + response;
}

template <const FileFormat& kFormat>
void mutate_records(std::string& input, Random& random) {
  std::vector<Record> records = records_of(input, kFormat);
  if (records.empty()) return mutate_bytes(input);
  Record& record = pick(records, random);
  if (const auto way = random() % 16; way == 0) {
    record = pick(records, random);
  } else if (way == 1) {
    records.push_back(Record{static_cast<RecordKind>(random() % 6), record.content});
  } else if (way > 4 && record.kind == RecordKind::kMesh) {
    mutate_as(v1::Mesh(), record.content, random);
  } else if (way > 4 && record.kind == RecordKind::kTick) {
    mutate_tick(record.content, random);
  } else {
    mutate_bytes(record.content);
  }
  RecordEncoder encoder(kFormat);
  input.clear();
  for (const Record& each : records) input += encoder.encode(each.kind, each.content);
}

void run_recording(const std::string& input) {
  const std::filesystem::path path = write_scratch("input.salvo", input);
  ReferenceBackend backend;
  try {
    std::optional<ShotChoice> last_shot;
    RecordingReader reader(path);
    Replay replay(reader.start(), backend, small_limits());
    for (RecordedTick tick; reader.next(tick);) {
      if (!tick.failed()) (void)replay.play(tick);
      for (const v1::Shot& shot : tick.request.shots()) last_shot = {shot.id(), shot.shooter()};
    }
    if (!last_shot) return;
    require(RecordedMatch({path}, backend).files().size() == 1, "a recording that plays is listed");
    const Limits limits = highest_limits();
    const auto explain = [&](const RecordedShot& shot) {
      const std::string text = explain_shot(shot, {limits, replay.context().meshes}, backend);
      require(is_utf8(text) && text.find('\x1b') == std::string::npos,
              "an explanation is plain text");
    };
    for_each_recorded_shot(path, *last_shot, backend, explain, {small_limits()});
  } catch (const FileError& error) {
    require(std::string_view(error.what()).starts_with(path.string()), "an error names its file");
  }
}

Seeds seed_recordings() {
  Seeds seeds = files_of("tests/store/fixtures", ".salvo");
  for (const Calls& calls : seed_calls()) {
    if (calls[0].rpc == Rpc::kPlay) seeds.push_back(recording_of(calls));
  }
  return seeds;
}

/// The name that the file must have to be loaded, if any will do.
std::string id_for(const std::string& input) {
  const std::vector<Record> records = records_of(input, kMeshFormat);
  v1::Mesh message;
  try {
    if (!records.empty() && message.ParseFromString(records[0].content))
      return mesh_id(read_mesh(message, kMaxMeshTriangles, {}));
  } catch (const RequestError&) {
    return std::string(64, '1');
  }
  return std::string(64, '0');
}

/// Rays at the mesh's own vertices must hit the same triangles as a brute-force search.
void check_bvh(const Mesh& mesh) {
  const std::vector<Vec3>& points = mesh.data().positions;
  for (size_t i = 0; i < std::min<size_t>(points.size(), 8); ++i) {
    const Vec3 origin = points[points.size() - 1 - i] + Vec3{0.25F, 1, 0.5F};
    const MeshQuery query{{origin, 0, unit_or(points[i] - origin, Vec3{0, 1, 0}), kMaxDistance}};
    require(intersect_wide_bvh(mesh.view(), query).triangle ==
                intersect_all_triangles(mesh.view(), query).triangle,
            "a hit does not depend on the BVH");
  }
}

void run_mesh(const std::string& input) {
  const std::string id = id_for(input);
  MeshStore store(small_limits(), [](const SharedMesh& /*mesh*/) {});
  bool was_reported = false;
  keep_meshes_in(store, scratch_folder(),
                 [&](const std::string& /*text*/) { was_reported = true; });
  const std::filesystem::path path = write_scratch(id + ".mesh", input);
  try {
    const SharedMesh mesh = store.get(id, {});
    require(mesh_id(mesh->data()) == id, "a mesh has the id that it was asked for by");
    check_bvh(*mesh);
  } catch (const RequestError& error) {
    require(was_reported == (error.code() == Code::kNotFound), "a damaged mesh is reported");
  }
  std::filesystem::remove(path);
}

Seeds seed_meshes() {
  Seeds seeds = files_of("tests/store/fixtures", ".mesh");
  MeshData boxes;
  for (const float x : {0.0F, 1.0F, 1.5F, 40.0F, 41.0F, 1e5F, -7.0F, 0.0F}) {
    add_box(boxes, {{x, 0, 0}, rotation_about({0, 1, 0}, x / 3000)}, {1, 2, 3}, "stone");
    seeds.push_back(RecordEncoder(kMeshFormat)
                        .encode(RecordKind::kMesh, message_of(boxes).SerializeAsString()));
  }
  return seeds;
}

}  // namespace

const Target kRecordingTarget{"recording", run_recording, mutate_records<kRecordingFormat>,
                              seed_recordings};
const Target kMeshTarget{"mesh", run_mesh, mutate_records<kMeshFormat>, seed_meshes};

}  // namespace salvo::fuzz
