#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "host/formats/level_file.h"

namespace salvo {

/// Writes a file into a folder of this process's own, which goes when the process ends.
inline std::filesystem::path write_file(const std::string& name, std::string_view bytes) {
  static const struct Folder {
    std::filesystem::path path = testing::TempDir() + "salvo_files_" + std::to_string(getpid());
    Folder() { std::filesystem::create_directories(path); }
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  } folder;
  std::ofstream(folder.path / name, std::ios::binary) << bytes;
  return folder.path / name;
}

/// The message of the FileError that `read` throws.
template <class Read>
std::string refusal(Read read) {
  try {
    static_cast<void>(read());
  } catch (const FileError& error) {
    return error.what();
  }
  return "(accepted)";
}

/// A file's text, and part of the message that refuses it.
struct BadFile {
  std::string text;
  std::string message;
};

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  size_t at = text.find(from);
  EXPECT_NE(at, std::string::npos) << from;
  for (; at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// The coordinates of every triangle's corners, in order.
inline std::vector<float> corners_of(const MeshData& mesh) {
  std::vector<float> corners;
  for (const uint32_t index : mesh.indices) {
    const Vec3 position = mesh.positions.at(index);
    corners.insert(corners.end(), {position.x, position.y, position.z});
  }
  return corners;
}

/// Each triangle's area as seen down an axis; positive if counterclockwise.
inline std::vector<float> areas_of(const MeshData& mesh, uint32_t axis = 2) {
  std::vector<float> areas;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto corner = [&](size_t n) { return mesh.positions.at(mesh.indices[i + n]); };
    areas.push_back(cross(corner(1) - corner(0), corner(2) - corner(0))[axis] / 2);
  }
  return areas;
}

}  // namespace salvo
