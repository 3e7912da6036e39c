// Pictures of levels, shots and bodies.
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <fstream>
#include <iostream>

#include "service/recording/recorded_shot.h"
#include "tools/cli/commands.h"
#include "tools/cli/placement.h"
#include "tools/cli/request_file.h"
#include "tools/demo/example_weapons.h"
#include "tools/hitboxes/hitbox_file.h"
#include "tools/load/bot_match.h"
#include "tools/text/progress.h"
#include "tools/view/body_picture.h"
#include "tools/view/level_picture.h"
#include "tools/view/shot_picture.h"

namespace salvo {
namespace {

struct ViewArguments {
  Placement placement;
  std::string file;
  Selection selection;
  std::string character;
  std::string output;
  std::vector<int> size{view::PictureSize().width, view::PictureSize().height};

  std::string up = "y";
  bool left_handed = false;
  std::vector<float> eye;
  std::vector<float> look_at;
  std::optional<float> fov_degrees;
  float ceiling = kInfinity;

  std::optional<uint64_t> shot;
  std::optional<uint32_t> shooter;
  std::optional<uint64_t> tick;
  uint32_t target = 0;

  CLI::App* level_flags = nullptr;
  CLI::App* shot_flags = nullptr;

  [[nodiscard]] view::PictureSize picture_size() const { return {size[0], size[1]}; }

  [[nodiscard]] bool picks(const v1::Shot& candidate) const {
    return shot.value_or(candidate.id()) == candidate.id() &&
           shooter.value_or(candidate.shooter()) == candidate.shooter();
  }
};

bool has_extension(const std::string& file, std::initializer_list<std::string> extensions) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(file).extension().string());
  return std::ranges::find(extensions, extension) != extensions.end();
}

void refuse_flags(const CLI::App& group, const std::string& why) {
  for (const CLI::Option* flag : group.get_options()) {
    if (flag->count() > 0) throw CLI::ValidationError(flag->get_name(), why);
  }
}

view::Picture view_level(Endpoint& endpoint, const ViewArguments& given,
                         const view::OnProgress& on_progress) {
  refuse_flags(*given.shot_flags, "is for a request or a recording, and this is a level");
  const auto point = [](const std::vector<float>& xyz) {
    return xyz.empty() ? std::nullopt : std::optional(Vec3{xyz[0], xyz[1], xyz[2]});
  };
  const MeshData level = level_or_arena({given.file, given.selection});
  return view::draw_level(endpoint, endpoint.put_mesh(upload_of(level)).id(), level,
                          {given.picture_size(),
                           {given.up == "z", given.left_handed},
                           point(given.eye),
                           point(given.look_at),
                           given.fov_degrees,
                           given.ceiling},
                          on_progress);
}

/// The first seconds of a match of bots in the arena, up to the tick that has the shot.
v1::FireRequest arena_request(const ViewArguments& given) {
  constexpr int kMostTicks = 640;
  const SharedMesh arena = std::make_shared<const Mesh>(level_or_arena({"", given.selection}));
  BotMatch bots(arena, example_setup(mesh_id(arena->data()), 0), 1, {.obstacles = 40});
  v1::FireRequest request;
  for (int n = 0; n < kMostTicks; ++n) {
    const v1::PlayRequest& tick = bots.next_tick();
    if (tick.has_setup()) *request.mutable_setup() = tick.setup();
    request.mutable_snapshots()->MergeFrom(tick.snapshots());
    request.mutable_shots()->MergeFrom(tick.shots());
    if (std::ranges::any_of(tick.shots(), [&](const auto& shot) { return given.picks(shot); }))
      break;
  }
  *request.mutable_setup()->add_meshes() = upload_of(arena->data()).mesh();
  return request;
}

int index_of_shot(const v1::FireRequest& request, const ViewArguments& given) {
  for (int n = 0; n < request.shots_size(); ++n) {
    if (given.picks(request.shots(n))) return n;
  }
  throw RequestError(
      Code::kInvalidArgument,
      fmt::format("has no shot{}{}", given.shot ? fmt::format(" {}", *given.shot) : "",
                  given.shooter ? fmt::format(" by entity {}", *given.shooter) : ""));
}

view::Picture view_body(Endpoint& endpoint, const ViewArguments& given, std::string_view text,
                        const view::OnProgress& on_progress) {
  for (const CLI::App* flags : {given.level_flags, given.shot_flags})
    refuse_flags(*flags, "is not for a file of hitboxes");
  const HitboxFile file = read_hitbox_file(text, display_name(given.file));
  view::BodyPictureOptions options{given.picture_size(), file.space, file.part_poses};
  MeshData character;
  if (given.character.empty()) {
    refuse_selection(given.selection, "no --character is given");
  } else {
    character = load_level({given.character, given.selection});
    options.character = &character;
    options.character_id = endpoint.put_mesh(upload_of(character)).id();
  }
  try {
    return view::draw_body(endpoint, file.body, options, on_progress);
  } catch (const RequestError& error) {
    throw FileError(display_name(given.file), error.what());
  }
}

view::Picture view_shot(Endpoint& endpoint, const ViewArguments& given, std::string_view text,
                        const view::OnProgress& on_progress) {
  refuse_flags(*given.level_flags, "is for a level; a shot has its own eye and axes");
  const bool is_recording = has_extension(given.file, {".salvo"});
  if (is_recording && !given.shot)
    throw CLI::ValidationError("--shot", "is needed for a recording");
  if (!is_recording && given.tick) throw CLI::ValidationError("--tick", "is for a recording");
  try {
    v1::FireRequest request;
    view::MeshesById meshes;
    if (given.file.empty()) {
      request = arena_request(given);
    } else if (is_recording) {
      refuse_selection(given.selection, "a recording has its own level");
      request = request_for_recorded_shot(given.file, {*given.shot, given.shooter, given.tick});
    } else {
      request = read_request<v1::FireRequest>(given.file, text);
      meshes = upload_named_files(endpoint, given.file, given.selection, *request.mutable_setup());
    }
    const view::ShotView wanted{given.picture_size(), index_of_shot(request, given), given.target};
    return view::draw_shot(endpoint, std::move(request), std::move(meshes), wanted, on_progress);
  } catch (const RequestError& error) {
    throw FileError(given.file.empty() ? "the built-in match" : display_name(given.file),
                    error.what());
  }
}

view::Picture view_file(const ViewArguments& given) {
  const bool is_level = given.file.empty() ? given.shot_flags->count_all() == 0
                                           : has_extension(given.file, {".glb", ".gltf", ".obj"});
  // A file with no extension may be a pipe.
  if (!is_level && !has_extension(given.file, {"", ".json", ".jsonc", ".salvo"}))
    throw FileError(given.file,
                    "must be a .glb, .gltf or .obj level, a .json request or a .salvo recording");
  const bool is_json = !is_level && !given.file.empty() && !has_extension(given.file, {".salvo"});
  const std::string text = is_json ? read_text(given.file) : "";
  const bool is_body = is_hitbox_file(text);
  if (!is_body && !given.character.empty())
    throw CLI::ValidationError("--character", "is for a file from salvo hitboxes");
  const std::unique_ptr<Endpoint> endpoint = make_endpoint(given.placement);
  Progress progress("Drawing");
  const view::OnProgress show = [&](double fraction) { progress.show(fraction); };
  if (is_level) return view_level(*endpoint, given, show);
  return (is_body ? view_body : view_shot)(*endpoint, given, text, show);
}

int view_command(const ViewArguments& given) {
  // So that a typo cannot overwrite a level or a request.
  if (!has_extension(given.output, {".png"}))
    throw CLI::ValidationError("--output", "must end in .png");
  const view::Picture picture = view_file(given);
  std::ofstream file(given.output, std::ios::binary);
  if (!(file << picture.canvas.png()).flush())
    throw FileError(given.output, std::string("cannot be written: ") + std::strerror(errno));
  for (const std::string& line : picture.caption) std::cout << line << '\n';
  return 0;
}

}  // namespace

void add_view_command(CommandLine& line) {
  const auto given = std::make_shared<ViewArguments>();
  CLI::App& view =
      line.add("view", "Draw a level, a shot or a body as a PNG",
               "request.json --shot 7 -o shot.png", [given] { return view_command(*given); });
  view.add_option("FILE", given->file,
                  "A level, a FireRequest or hitboxes in JSON, or a .salvo recording (default: the "
                  "built-in arena)");
  view.add_option("-o,--output", given->output, "The PNG file to write")->required();
  view.add_option("--size", given->size, "In pixels (default: 1280x720)")
      ->option_text("WIDTHxHEIGHT")
      ->delimiter('x')
      ->expected(2)
      ->allow_extra_args(false)
      ->check(between(160, 8192));
  view.add_option("--character", given->character, "Draw hitboxes over this mesh")
      ->type_name("FILE");
  add_selection_flags(view, given->selection);
  add_placement_flags(view, given->placement);

  CLI::App& level = *(given->level_flags = view.add_option_group("For a level"));
  const auto add_point = [&](const char* flag, std::vector<float>& point, const char* meaning) {
    return level.add_option(flag, point, meaning)
        ->option_text("X,Y,Z")
        ->delimiter(',')
        ->expected(3)
        ->allow_extra_args(false)
        ->check(between(-kMaxCoordinate, kMaxCoordinate));
  };
  level.add_option("--up", given->up, "The axis that is up (default: y)")
      ->transform(CLI::IsMember({"y", "z"}, CLI::ignore_case));
  level.add_flag("--left-handed", given->left_handed, "As in Unity and Unreal");
  CLI::Option* eye =
      add_point("--eye", given->eye, "Where to look from (default: outside and above)");
  add_point("--look-at", given->look_at, "Where to look (default: the level's middle)")->needs(eye);
  level
      .add_option("--fov-degrees", given->fov_degrees,
                  "From left to right (default: 90 with --eye)")
      ->check(between(0.01, 170));
  level.add_option("--cut-above", given->ceiling, "Leave out what is above this height")
      ->check(between(-kMaxCoordinate, kMaxCoordinate));

  CLI::App& shot = *(given->shot_flags = view.add_option_group("For a shot"));
  shot.add_option("--shot", given->shot, "Its id (default: the first shot)");
  shot.add_option("--shooter", given->shooter, "Whose it is, if shooters share ids");
  shot.add_option("--tick", given->tick, "Its tick in a recording, if the id is in several");
  shot.add_option("--target", given->target, "The entity to look at (default: the nearest miss)");
}

}  // namespace salvo
