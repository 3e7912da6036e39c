#pragma once

#include <sys/wait.h>

#include "tests/files/scratch.h"

namespace salvo {

struct Outcome {
  int status;
  std::string output;
  std::string errors;
};

/// Runs a shell command in the folder of `write_file`.
inline Outcome run_in_scratch(const std::string& command) {
  const std::filesystem::path folder = write_file("output", "").parent_path();
  const int status =
      std::system(("cd '" + folder.string() + "' && (" + command + ") >output 2>errors").c_str());
  return {WEXITSTATUS(status), read_bytes(folder / "output"), read_bytes(folder / "errors")};
}

inline Outcome run_salvo(const std::string& arguments) {
  return run_in_scratch("'" SALVO_PROGRAM "' " + arguments);
}

}  // namespace salvo
