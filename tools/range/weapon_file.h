// A file of weapons that a designer edits, here and in other programs at the same time.
#pragma once

#include <filesystem>

#include "salvo/v1/service.pb.h"

namespace salvo {

/// What a file held at one time.
struct WeaponText {
  std::string bytes;
  std::string version;  ///< It changes whenever the bytes do.
  v1::Setup setup;
};

/// Its text is a setup, or a Fire or Estimate request. All of its functions throw FileError.
class WeaponFile {
 public:
  explicit WeaponFile(const std::filesystem::path& path);
  /// One that is built in, and so cannot be saved.
  WeaponFile(std::string name, std::string text)
      : name_(std::move(name)), built_in_(std::move(text)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_built_in() const { return built_in_.has_value(); }

  [[nodiscard]] WeaponText read() const;

  /// The bytes of `version`, with one weapon changed. It refuses if the file has changed since.
  [[nodiscard]] std::string edited(const std::string& version, const std::string& weapon_name,
                                   const v1::Weapon& weapon) const;

  /// Others see either the old bytes or all of the new.
  void write(std::string_view bytes) const;

 private:
  [[nodiscard]] WeaponText parse(std::string bytes) const;

  std::string name_;
  std::optional<std::string> built_in_;
};

}  // namespace salvo
