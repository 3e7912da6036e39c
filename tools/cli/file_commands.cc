// The commands that answer a file.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <iostream>

#include "host/formats/level_file.h"
#include "host/formats/number_table.h"
#include "host/formats/text_file.h"
#include "host/formats/tokens.h"
#include "tools/cli/commands.h"
#include "tools/cli/estimate_calls.h"
#include "tools/cli/placement.h"
#include "tools/cli/request_file.h"
#include "tools/text/progress.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

/// Well inside a server's default limits.
constexpr size_t kRaysPerCall = size_t{1} << 20U;

std::string to_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.add_whitespace = true;
  std::string text;
  const auto status = google::protobuf::util::MessageToJsonString(message, &text, options);
  if (!status.ok()) throw std::runtime_error("cannot write JSON: " + status.ToString());
  return text;
}

v1::FireResponse ask(Endpoint& endpoint, const v1::FireRequest& request) {
  return endpoint.fire(request);
}

v1::SightResponse ask(Endpoint& endpoint, const v1::SightRequest& request) {
  return endpoint.sight(request);
}

v1::EstimateResponse ask(Endpoint& endpoint, const v1::EstimateRequest& request) {
  return estimate_with_progress(endpoint, request);
}

template <class Request>
int answer_file(const Placement& placement, const std::string& file, const Selection& selection) {
  auto request = read_request<Request>(file, read_text(file));
  const std::unique_ptr<Endpoint> endpoint = make_endpoint(placement);
  try {
    upload_named_files(*endpoint, file, selection, *request.mutable_setup());
    const auto response = ask(*endpoint, request);
    for (const std::string& warning : response.warnings())
      print_warning(display_name(file) + ": " + warning);
    std::cout << to_json(response);
  } catch (const RequestError& error) {
    throw FileError(display_name(file) + ": " + error.what());
  }
  return 0;
}

int cast_command(const Placement& placement, const LevelArgument& level, const std::string& rays,
                 float radius) {
  const MeshData mesh = load_level(level);
  const std::vector<float> numbers = read_ray_table(rays);
  const std::unique_ptr<Endpoint> endpoint = make_endpoint(placement);
  v1::CastRequest request;
  request.set_radius(radius);
  request.mutable_setup()->set_level(endpoint->put_mesh(upload_of(mesh)).id());

  std::cout << "hit,distance,triangle,material\n";
  // A table that scrolls by on the terminal is its own sign of progress.
  std::optional<Progress> progress;
  if (isatty(STDOUT_FILENO) == 0) progress.emplace("casting");
  for (std::span<const float> rest = numbers; !rest.empty();
       rest = rest.subspan(request.rays_size())) {
    if (progress)
      progress->show(1 - static_cast<double>(rest.size()) / static_cast<double>(numbers.size()));
    const std::span<const float> some = rest.first(std::min(rest.size(), 6 * kRaysPerCall));
    request.mutable_rays()->Assign(some.begin(), some.end());
    const v1::CastResponse response = endpoint->cast(request);
    for (int i = 0; i < response.distances_size(); ++i) {
      const uint32_t triangle = response.triangles(i);
      std::cout << (response.distances(i) < 0
                        ? "0,,,\n"
                        : fmt::format("1,{},{},{}\n", response.distances(i), triangle,
                                      csv_field(material_name(mesh, triangle))));
    }
  }
  return 0;
}

int inspect_command(const LevelArgument& level, bool json) {
  const MeshData mesh = load_level(level);
  const v1::PutMeshResponse summary = summary_of(mesh, mesh_id(mesh));
  const auto numbers = [](const v1::Vec3& v) {
    return fmt::format("{}, {}, {}", v.x(), v.y(), v.z());
  };
  std::vector<std::string> materials;
  for (const std::string& name : summary.materials()) materials.push_back(json_string(name));
  const char* layout =
      json ? "{{\"id\": \"{}\", \"triangles\": {}, \"min\": [{}], \"max\": [{}], \"materials\": "
             "[{}]}}\n"
           : "id         {}\ntriangles  {}\nmin        {}\nmax        {}\nmaterials  {}\n";
  std::cout << fmt::format(fmt::runtime(layout), summary.id(), summary.triangles(),
                           numbers(summary.min()), numbers(summary.max()),
                           fmt::join(materials, ", "));
  return 0;
}

int put_command(const Placement& placement, const LevelArgument& level) {
  std::cout << make_endpoint(placement)->put_mesh(upload_of(load_level(level))).id() << '\n';
  return 0;
}

struct FileArguments {
  Placement placement;
  std::string file;
  LevelArgument level;
  bool json = false;
  float radius = 0;
};

template <class Request>
void add_request_command(CommandLine& line, const std::string& name, const std::string& purpose) {
  const auto given = std::make_shared<FileArguments>();
  CLI::App& command = line.add(name, purpose, "request.json", [given] {
    return answer_file<Request>(given->placement, given->file, given->level.selection);
  });
  command.add_option("FILE", given->file, "The request; - is standard input")->required();
  add_selection_flags(command, given->level.selection);
  add_placement_flags(command, given->placement);
}

}  // namespace

void add_file_commands(CommandLine& line) {
  add_request_command<v1::FireRequest>(line, "fire", "Answer a FireRequest in JSON");
  add_request_command<v1::SightRequest>(line, "sight", "Answer a SightRequest in JSON");
  add_request_command<v1::EstimateRequest>(line, "estimate", "Answer an EstimateRequest in JSON");

  const auto given = std::make_shared<FileArguments>();
  CLI::App& cast = line.add(
      "cast", "Trace a table of rays through a level", "arena.glb --rays rays.csv",
      [given] { return cast_command(given->placement, given->level, given->file, given->radius); });
  add_level(cast, given->level)->required();
  cast.add_option("--rays", given->file, "CSV with the columns ox,oy,oz,dx,dy,dz")->required();
  cast.add_option("--radius", given->radius, "Sweep a sphere of this radius along each ray")
      ->check(CLI::Range(0.0, 1e6));
  add_placement_flags(cast, given->placement);

  CLI::App& inspect = line.add("inspect", "Show a level's id, size and materials", "arena.glb",
                               [given] { return inspect_command(given->level, given->json); });
  add_level(inspect, given->level)->required();
  inspect.add_flag("--json", given->json, "Print JSON");

  CLI::App& put =
      line.add("put", "Upload a level and print its id", "arena.glb --server 127.0.0.1:50051",
               [given] { return put_command(given->placement, given->level); });
  add_level(put, given->level)->required();
  add_server_flags(put, given->placement)->required();
}

}  // namespace salvo
