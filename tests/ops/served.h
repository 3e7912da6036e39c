// A real `salvo serve`, under a cap on memory, and ways to call it.
#pragma once

#include <filesystem>

#include "tests/service/rig.h"

namespace salvo {

inline constexpr size_t kMebibyte = size_t{1} << 20U;

/// The address sanitizer maps terabytes, and keeps what is freed.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kMemoryIsMeasurable = false;
#else
inline constexpr bool kMemoryIsMeasurable = true;
#endif

/// Replaces a file at once, in a folder of this process's own, and returns its path.
std::string save_file(const std::string& name, const std::string& text);

struct Launch {
  std::vector<std::string> launcher;  ///< A command that runs the program.
  int log_descriptor = -1;            ///< In place of the file that `log` reads.
};

/// The program, running for as long as this object lives. It may take 768 MiB and 256 open files.
class Program {
 public:
  explicit Program(std::vector<std::string> arguments, std::vector<std::string> environment = {},
                   const Launch& launch = {});
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  void signal(int number) const;
  /// Waits for its exit status; -1 if a signal ended it.
  [[nodiscard]] int wait();
  /// Tests `condition` now, and again whenever the program writes to its output or its log. False
  /// if the program exits or half a minute passes first. At --log-level=trace, a server writes a
  /// line after each batch, and after each call or stream closes.
  [[nodiscard]] bool wait_until(const std::function<bool()>& condition) const;
  /// The same for a condition that comes about in silence.
  [[nodiscard]] static bool poll_until(const std::function<bool()>& condition);
  [[nodiscard]] bool wait_for_log(const std::string& text) const;

  [[nodiscard]] std::string output() const;
  [[nodiscard]] std::string log() const;
  [[nodiscard]] size_t peak_resident_bytes() const;
  [[nodiscard]] CpuTime cpu_time() const;
  void limit_file_bytes(size_t bytes) const;

 private:
  pid_t id_ = 0;
  int exited_ = -1;   ///< A pidfd, which is readable once the program has exited.
  int written_ = -1;  ///< An inotify watch on the two files.
  std::string output_file_;
  std::string log_file_;
};

/// A server on free ports, ready by the time that it is made.
class Served : public Program {
 public:
  explicit Served(std::vector<std::string> flags = {}, std::vector<std::string> environment = {},
                  const Launch& launch = {});

  /// Of a series such as `salvo_requests_total{code="OK",method="Fire"}`; -1 if there is none.
  [[nodiscard]] double metric(const std::string& series) const;
  [[nodiscard]] std::string metrics_page() const;

  std::string address;
  std::string metrics_address;
  std::string health_address;
};

/// A TCP connection to "127.0.0.1:PORT".
[[nodiscard]] int connect_to(const std::string& address);

/// Reads from a connection until the other side closes it.
std::string read_until_closed(int connection);

struct RawAnswer {
  grpc::Status status;
  std::string bytes;
};

/// Sends bytes as they are. A stream's single message looks just like a one-shot call.
RawAnswer call_with_bytes(const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
                          const std::string& bytes, const std::string& authorization = "");

/// "SERVING", "NOT_SERVING", or "code N".
[[nodiscard]] std::string health_of(const std::shared_ptr<grpc::Channel>& channel,
                                    const std::string& service = "");

/// `shots` shots of `pellets` pellets, which all hit a ball.
[[nodiscard]] v1::FireRequest volley(int shots, uint32_t pellets,
                                     v1::Detail detail = v1::DETAIL_DAMAGE);
[[nodiscard]] v1::CastRequest fan_of_rays(int rays);
[[nodiscard]] v1::PutMeshRequest strip_of(uint32_t triangles, float height = 0);
[[nodiscard]] v1::EstimateRequest trials_at_ball(uint32_t trials);

}  // namespace salvo
