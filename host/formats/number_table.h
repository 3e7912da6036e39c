#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/text_file.h"

namespace salvo {

/// The named columns of a CSV, row by row, all finite; or throws FileError. docs/files.md lists the
/// forms that a table may take.
[[nodiscard]] std::vector<float> read_number_table(const std::filesystem::path& path,
                                                   const std::vector<std::string>& columns);

/// The columns ox, oy, oz, dx, dy, dz. Refuses a zero direction and an origin past kMaxCoordinate.
[[nodiscard]] std::vector<float> read_ray_table(const std::filesystem::path& path);

/// Text as one CSV field, which a spreadsheet will not take for a formula.
[[nodiscard]] std::string csv_field(std::string_view text);

}  // namespace salvo
