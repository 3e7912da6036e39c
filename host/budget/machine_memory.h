#pragma once

#include <cstddef>
#include <filesystem>

namespace salvo {

/// The least of the machine's memory, the limits of this process's cgroup and of those above it,
/// and its own limits on data and address space. `root` holds `proc` and `sys`.
[[nodiscard]] size_t available_memory_bytes(const std::filesystem::path& root = "/");

/// Three quarters of that, which leaves room for the kernel's buffers and the page cache.
[[nodiscard]] size_t default_memory_bytes();

/// Of this process.
[[nodiscard]] size_t resident_bytes();

}  // namespace salvo
