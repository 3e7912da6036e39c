// The command line's readers. Each must give what it promises, or a FileError.
#include <google/protobuf/util/json_util.h>

#include "host/formats/level_file.h"
#include "host/formats/number_table.h"
#include "salvo/v1/service.pb.h"
#include "service/engine/mesh_store.h"
#include "service/recording/record_file.h"
#include "tests/fuzz/mutate_message.h"
#include "tools/hitboxes/hitbox_file.h"
#include "tools/text/json_reader.h"

namespace salvo::fuzz {
namespace {

constexpr const char* kEdgeTexts[] = {"0",
                                      "1",
                                      "2",
                                      "3",
                                      "4",
                                      "5",
                                      "6",
                                      "12",
                                      "-1",
                                      "-0",
                                      "255",
                                      "65536",
                                      "5121",
                                      "5123",
                                      "5126",
                                      "2147483648",
                                      "4294967295",
                                      "4294967296",
                                      "1e8",
                                      "1e39",
                                      "1e-46",
                                      "1e308",
                                      "1e999",
                                      "0.5",
                                      "nan",
                                      "null",
                                      "true",
                                      "[]",
                                      "{}",
                                      "\"\"",
                                      "9223372036854775808",
                                      "18446744073709551615",
                                      "18446744073709551616"};

/// Half of the time it swaps a number for another, which leaves the syntax whole.
void mutate_text(std::string& text, Random& random) {
  constexpr const char* kDigits = "0123456789.-";
  const size_t digit = text.find_first_of(kDigits, random() % (text.size() + 1));
  if (digit == std::string::npos || random() % 2 == 0) return mutate_bytes(text);
  const size_t first = text.find_last_not_of(kDigits, digit) + 1;
  text.replace(first, text.find_first_not_of(kDigits, digit) - first, pick(kEdgeTexts, random));
}

/// Changes one of a GLB's two chunks, and fixes the lengths.
void mutate_gltf(std::string& input, Random& random) {
  constexpr size_t kJsonLengthAt = 12;
  constexpr size_t kChunkHeaderBytes = 8;
  std::string_view rest = std::string_view(input).substr(std::min(input.size(), kJsonLengthAt));
  uint32_t header[2];
  if (!input.starts_with("glTF") || !take_number(rest, header) ||
      header[0] + kChunkHeaderBytes > rest.size()) {
    return mutate_text(input, random);
  }
  std::string json(rest.substr(0, header[0]));
  std::string binary(rest.substr(header[0] + kChunkHeaderBytes));
  if (const size_t size = binary.size(); random() % 3 == 0) {
    mutate_bytes(binary);
    binary.resize(std::max(size, binary.size()));
  } else {
    mutate_text(json, random);
  }
  input = "glTF";
  append_number(uint32_t{2}, input);
  append_number(
      static_cast<uint32_t>(kJsonLengthAt + 2 * kChunkHeaderBytes + json.size() + binary.size()),
      input);
  append_number(static_cast<uint32_t>(json.size()), input);
  input += "JSON" + json;
  append_number(static_cast<uint32_t>(binary.size()), input);
  input += std::string("BIN\0", 4) + binary;
}

void require_own_name(const FileError& error, const std::string& name) {
  if (!std::string_view(error.what()).starts_with(name))
    report(std::string("an error does not name its file: ") + error.what());
}

void check_level(const std::filesystem::path& path, const Selection& selection) {
  MeshData level;
  try {
    const Confinement confinement;
    level = read_level(path, selection, [](const std::string& /*warning*/) {});
  } catch (const FileError& error) {
    return require_own_name(error, path);
  }
  for (const std::string& material : level.materials) require(is_utf8(material), "names are UTF-8");
  for (const uint32_t index : level.indices) require(index < level.positions.size(), "indices fit");
  for (const uint32_t index : level.material_indices)
    require(index < level.materials.size(), "material indices fit");
  for (const Vec3 point : level.positions) {
    require(kCoordinate.holds(point.x) && kCoordinate.holds(point.y) && kCoordinate.holds(point.z),
            "coordinates are in range");
  }
  require(!level.indices.empty() && level.indices.size() % 3 == 0, "triangles are whole");
  require(
      level.material_indices.empty() || 3 * level.material_indices.size() == level.indices.size(),
      "all triangles have a material index, or none");
}

void run_level(const char* name, const std::string& input) {
  const std::filesystem::path path = write_scratch(name, input);
  check_level(path, {});
  check_level(path, {.collision = true, .exclude = {"*1"}});
}

/// Whatever is fitted must be written as a file that reads back.
void run_character(const std::string& input) {
  const std::filesystem::path path = write_scratch("character.glb", input);
  std::vector<BoneHitbox> hitboxes;
  try {
    const Confinement confinement;
    hitboxes = fit_hitboxes(path, {}, nullptr);
  } catch (const FileError& error) {
    return require_own_name(error, path);
  }
  const HitboxFile file = read_hitbox_file(hitbox_file_text(hitboxes, {}), "written.json");
  require(file.part_poses.size() == 7 * hitboxes.size(), "each part has a pose");
  for (const v1::Part& part : file.body.parts())
    require(part.capsule().radius() > 0, "radii are positive");
}

void run_csv(const std::string& input) {
  const std::filesystem::path path = write_scratch("rays.csv", input);
  try {
    const std::vector<float> numbers = read_ray_table(path);
    require(numbers.size() % 6 == 0, "rays are whole");
    for (size_t i = 0; i < numbers.size(); ++i)
      require((i % 6 < 3 ? kCoordinate : kFinite).holds(numbers[i]), "numbers are in range");
  } catch (const FileError& error) {
    require_own_name(error, path);
  }
}

/// What we read, protobuf must be able to write, and we must then read back the same.
template <class Request>
bool reads_as(const std::string& input) {
  Request request;
  try {
    read_json(decode_text(input, "request.json", LegacyText::kRefuse), "request.json", request);
  } catch (const FileError& error) {
    require_own_name(error, "request.json");
    return false;
  }
  std::string written;
  require(google::protobuf::util::MessageToJsonString(request, &written).ok(), "it can be written");
  Request again;
  read_json(written, "written.json", again);
  require(ordered_bytes(again) == ordered_bytes(request), "it reads back the same");
  return true;
}

void run_json(const std::string& input) {
  (void)(reads_as<v1::FireRequest>(input) || reads_as<v1::SightRequest>(input) ||
         reads_as<v1::EstimateRequest>(input));
}

Seeds seed_json() {
  Seeds seeds = files_of("examples/requests", ".json");
  for (const std::string& weapon : files_of("examples/weapons", ".json"))
    seeds.push_back(R"({"setup": {"seed": "12", "weapons": {"gun": )" + weapon + "}}}");
  return seeds;
}

Seeds seed_gltf() {
  Seeds seeds = files_of("tests/fuzz/seeds", ".glb");
  for (const std::string& text : files_of("tests/fuzz/seeds", ".gltf")) seeds.push_back(text);
  return seeds;
}

}  // namespace

const Target kGltfTarget{"gltf", [](const std::string& input) { run_level("level.glb", input); },
                         mutate_gltf, seed_gltf};
const Target kCharacterTarget{"character", run_character, mutate_gltf,
                              [] { return files_of("tests/fuzz/seeds", ".gltf"); }};
const Target kObjTarget{"obj", [](const std::string& input) { run_level("level.obj", input); },
                        mutate_text, [] { return files_of("tests/fuzz/seeds", ".obj"); }};
const Target kCsvTarget{"csv", run_csv, mutate_text,
                        [] { return files_of("tests/fuzz/seeds", ".csv"); }};
const Target kJsonTarget{"json", run_json, mutate_text, seed_json};

}  // namespace salvo::fuzz
