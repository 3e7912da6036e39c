#include "tools/cli/imported_level.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "host/formats/obj_file.h"

namespace salvo {
namespace {

std::string importer_program() {
  constexpr const char* kName = "salvo-import";
  std::error_code error;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / kName;
  return std::filesystem::exists(beside, error) ? beside.string() : kName;
}

struct FinishedProcess {
  int start_error = 0;  ///< An errno.
  int status = 0;       ///< As from waitpid.
  std::string output;
};

FinishedProcess run_to_end(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {.start_error = errno};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  FinishedProcess process{
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ)};
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::array<char, 65536> block;
  for (ssize_t count = 0;
       (count = TEMP_FAILURE_RETRY(read(ends[0], block.data(), block.size()))) > 0;) {
    process.output.append(block.data(), count);
  }
  close(ends[0]);
  if (process.start_error == 0) TEMP_FAILURE_RETRY(waitpid(child, &process.status, 0));
  return process;
}

}  // namespace

MeshData import_level(const std::string& file, const Selection& selection) {
  std::vector<std::string> command{importer_program(), file};
  if (selection.collision) command.emplace_back("--collision");
  for (const std::string& pattern : selection.include) command.push_back("--include=" + pattern);
  for (const std::string& pattern : selection.exclude) command.push_back("--exclude=" + pattern);
  FinishedProcess importer = run_to_end(std::move(command));

  if (importer.start_error == ENOENT) {
    throw FileError(file,
                    "this format needs salvo-import, which is neither beside salvo nor on the "
                    "PATH; install it, or build Salvo with Assimp (libassimp-dev)");
  }
  if (importer.start_error != 0) {
    throw FileError(
        file, std::string("salvo-import cannot be run: ") + std::strerror(importer.start_error));
  }
  if (WIFSIGNALED(importer.status)) {
    throw FileError(file, std::string("Assimp gave up on it (") +
                              strsignal(WTERMSIG(importer.status)) +
                              "); it may be damaged, so export it again, or as glTF");
  }
  if (WEXITSTATUS(importer.status) == 1 && !importer.output.empty())
    throw FileError(importer.output);
  if (importer.status != 0) throw FileError(file, "salvo-import failed");
  return make_level(read_obj(std::move(importer.output), file), file);
}

}  // namespace salvo
