#include "tools/range/weapon_file.h"

#include <unistd.h>

#include "service/engine/field.h"
#include "service/recording/open_file.h"
#include "tools/range/message_edit.h"
#include "tools/text/json_reader.h"

namespace salvo {
namespace {

template <class Request>
v1::Setup setup_in(const std::string& text, const std::string& file) {
  Request request;
  read_json(text, file, request);
  return request.setup();
}

}  // namespace

WeaponFile::WeaponFile(const std::filesystem::path& path) : name_(path.string()) {
  if (path == "-") throw FileError("standard input", "a file is needed, to watch and to save");
  if (read().setup.weapons().empty()) {
    throw FileError(name_,
                    R"(it has no weapons; the least is {"weapons": {"rifle": {"range": 100}}})");
  }
}

WeaponText WeaponFile::read() const { return parse(built_in_ ? *built_in_ : read_bytes(name_)); }

WeaponText WeaponFile::parse(std::string bytes) const {
  const std::string text = decode_text(bytes, name_, LegacyText::kRefuse);
  const std::string version = std::to_string(std::hash<std::string>()(bytes));
  WeaponText file{std::move(bytes), version};
  const std::vector<std::string> keys = top_level_keys(text);
  const auto has = [&](const char* key) { return std::ranges::count(keys, key) > 0; };
  if (has("scenarios")) {
    file.setup = setup_in<v1::EstimateRequest>(text, name_);
  } else if (has("setup")) {
    file.setup = setup_in<v1::FireRequest>(text, name_);
  } else if (has("range")) {
    throw FileError(name_, R"(a weapon needs a name: write {"weapons": {"NAME": {"range": ...}}})");
  } else {
    read_json(text, name_, file.setup);
  }
  return file;
}

std::string WeaponFile::edited(const std::string& version, const std::string& weapon_name,
                               const v1::Weapon& weapon) const {
  const WeaponText before = read();
  if (before.version != version)
    throw FileError(name_, "another program has changed it just now: look, and save again");
  if (!before.setup.weapons().contains(weapon_name))
    throw FileError(name_, "it has no weapon " + in_quotes(weapon_name));
  if (before.bytes.find('\0') != std::string::npos)
    throw FileError(name_, "it is UTF-16, which Salvo reads but does not write: save it as UTF-8");

  JsonDocument document(before.bytes);
  JsonDocument::Path path;
  if (const auto setup = document.find(path, "setup")) path.push_back(*setup);
  for (const std::string& key : {std::string("weapons"), weapon_name}) {
    const std::optional<size_t> place = document.find(path, key);
    if (!place) throw FileError(name_, "it has no member " + in_quotes(key));
    path.push_back(*place);
  }
  edit_message(document, path, before.setup.weapons().at(weapon_name), weapon);

  if (json_of(parse(document.text()).setup.weapons().at(weapon_name)) != json_of(weapon))
    throw FileError(name_, "the edit would not read back as it was made, so nothing is written");
  return document.text();
}

void WeaponFile::write(std::string_view bytes) const {
  if (built_in_) throw FileError(name_, "it is built in, and cannot be written");
  // A link stays a link. Version control keeps files read-only until they are checked out.
  const std::filesystem::path path = std::filesystem::canonical(name_);
  const std::filesystem::perms permissions = std::filesystem::status(path).permissions();
  if ((permissions & std::filesystem::perms::owner_write) == std::filesystem::perms::none ||
      access(path.c_str(), W_OK) != 0)
    throw FileError(name_, "it is read-only");
  replace_file(path, bytes, static_cast<mode_t>(permissions));
  std::filesystem::permissions(path, permissions);
}

}  // namespace salvo
