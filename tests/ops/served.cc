#include "tests/ops/served.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <grpcpp/impl/client_unary_call.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

namespace salvo {
namespace {

constexpr std::chrono::milliseconds kWaitTimeout{30000};

std::string whole_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

std::string word_after(const std::string& text, const std::string& start) {
  const size_t at = text.find(start);
  std::string word;
  if (at != std::string::npos) std::istringstream(text.substr(at + start.size())) >> word;
  return word;
}

std::vector<std::string> serve_arguments(std::vector<std::string> flags) {
  if (flags.empty() || !flags[0].starts_with("--backend")) flags.emplace_back("--backend=cpu");
  flags.insert(flags.begin(), {"serve", "--threads=2", "--listen=127.0.0.1:0",
                               "--metrics-listen=127.0.0.1:0", "--health-listen=127.0.0.1:0"});
  return flags;
}

}  // namespace

std::string save_file(const std::string& name, const std::string& text) {
  static const struct Folder {
    std::filesystem::path path = testing::TempDir() + "salvo_ops_" + std::to_string(getpid());
    Folder() { std::filesystem::create_directories(path); }
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  } folder;
  std::ofstream(folder.path / "next", std::ios::binary) << text;
  std::filesystem::rename(folder.path / "next", folder.path / name);
  return folder.path / name;
}

Program::Program(std::vector<std::string> arguments, std::vector<std::string> environment,
                 const Launch& launch) {
  grpc_init();  // Never undone: a shutdown after each last channel can take ten seconds.
  static int programs = 0;
  output_file_ = save_file("output" + std::to_string(++programs), "");
  log_file_ = save_file("log" + std::to_string(programs), "");
  written_ = inotify_init1(IN_CLOEXEC);
  for (const std::string& file : {output_file_, log_file_}) {
    if (inotify_add_watch(written_, file.c_str(), IN_MODIFY) < 0)
      throw std::runtime_error("cannot watch " + file);
  }
  arguments.insert(arguments.begin(), SALVO_PROGRAM);
  arguments.insert(arguments.begin(), launch.launcher.begin(), launch.launcher.end());
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("SALVO_")) environment.emplace_back(*variable);
  }
  const std::vector<char*> words = pointers_to(arguments);
  const std::vector<char*> variables = pointers_to(environment);
  id_ = fork();
  if (id_ < 0) throw std::runtime_error("cannot fork");
  if (id_ > 0) {
    exited_ = static_cast<int>(syscall(SYS_pidfd_open, id_, 0));
    EXPECT_GE(exited_, 0) << "pidfd_open needs Linux 5.3";
    return;
  }
  // Threads' stacks count against the cap, and gRPC has more threads on more cores.
  constexpr rlimit kStack{kMebibyte, kMebibyte};
  constexpr rlimit kData{768 * kMebibyte, 768 * kMebibyte};
  if (kMemoryIsMeasurable && setrlimit(RLIMIT_STACK, &kStack) + setrlimit(RLIMIT_DATA, &kData) != 0)
    _exit(126);
  constexpr rlimit kFiles{100, 256};
  if (setrlimit(RLIMIT_NOFILE, &kFiles) != 0) _exit(126);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open(output_file_.c_str(), O_WRONLY), STDOUT_FILENO);
  dup2(launch.log_descriptor >= 0 ? launch.log_descriptor : open(log_file_.c_str(), O_WRONLY),
       STDERR_FILENO);
  execve(words[0], words.data(), variables.data());
  _exit(127);
}

Program::~Program() {
  signal(SIGKILL);
  (void)wait();
  close(exited_);
  close(written_);
}

void Program::signal(int number) const {
  if (id_ > 0) kill(id_, number);
}

int Program::wait() {
  int status = 0;
  pollfd exit{exited_, POLLIN, 0};
  const bool ended =
      id_ > 0 && poll(&exit, 1, kWaitTimeout.count()) > 0 && waitpid(id_, &status, 0) == id_;
  if (ended) id_ = 0;
  return ended && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool Program::wait_until(const std::function<bool()>& condition) const {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + kWaitTimeout;
  while (!condition()) {
    const auto left = duration_cast<milliseconds>(deadline - steady_clock::now()).count();
    pollfd events[] = {{written_, POLLIN, 0}, {exited_, POLLIN, 0}};
    if (left <= 0 || poll(events, 2, static_cast<int>(left)) <= 0) return false;
    char changes[4096];
    if (events[0].revents == 0 || read(written_, changes, sizeof changes) < 0) return false;
  }
  return true;
}

bool Program::poll_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kWaitTimeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

bool Program::wait_for_log(const std::string& text) const {
  return wait_until([&] { return log().find(text) != std::string::npos; });
}

std::string Program::output() const { return whole_file(output_file_); }

std::string Program::log() const { return whole_file(log_file_); }

size_t Program::peak_resident_bytes() const {
  return 1024 *
         std::stoul(word_after(whole_file("/proc/" + std::to_string(id_) + "/status"), "VmHWM:"));
}

CpuTime Program::cpu_time() const {
  clockid_t clock = 0;
  timespec time{};
  EXPECT_TRUE(clock_getcpuclockid(id_, &clock) == 0 && clock_gettime(clock, &time) == 0);
  return std::chrono::seconds(time.tv_sec) + CpuTime(time.tv_nsec);
}

void Program::limit_file_bytes(size_t bytes) const {
  const rlimit limit{bytes, bytes};
  EXPECT_EQ(prlimit(id_, RLIMIT_FSIZE, &limit, nullptr), 0);
}

Served::Served(std::vector<std::string> flags, std::vector<std::string> environment,
               const Launch& launch)
    : Program(serve_arguments(std::move(flags)), std::move(environment), launch) {
  if (!wait_until([&] { return output().ends_with('\n'); }))
    throw std::runtime_error("the server did not start: " + log());
  address = word_after(output(), "listening on ");
  metrics_address = word_after(output(), "\nmetrics on ");
  health_address = word_after(output(), "\nhealth on ");
}

int connect_to(const std::string& address) {
  const auto port = static_cast<uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
  const sockaddr_in peer{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const int link = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  EXPECT_EQ(connect(link, reinterpret_cast<const sockaddr*>(&peer), sizeof peer), 0);
  return link;
}

std::string read_until_closed(int connection) {
  std::string bytes;
  char block[16384];
  for (ssize_t count = 0; (count = read(connection, block, sizeof block)) > 0;)
    bytes.append(block, count);
  return bytes;
}

std::string Served::metrics_page() const {
  const int link = connect_to(metrics_address);
  const std::string_view request = "GET /metrics HTTP/1.0\r\n\r\n";
  send(link, request.data(), request.size(), MSG_NOSIGNAL);
  std::string page = read_until_closed(link);
  close(link);
  return page;
}

double Served::metric(const std::string& series) const {
  const std::string value = word_after(metrics_page(), "\n" + series + " ");
  return value.empty() ? -1 : std::stod(value);
}

RawAnswer call_with_bytes(const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
                          const std::string& bytes, const std::string& authorization) {
  const grpc::Slice slice(bytes);
  const grpc::ByteBuffer request(&slice, 1);
  grpc::ByteBuffer response;
  grpc::ClientContext context;
  if (!authorization.empty()) context.AddMetadata("authorization", authorization);
  const std::string path = method.starts_with('/') ? method : "/salvo.v1.SalvoService/" + method;
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      channel.get(), {path.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, &context, request,
      &response);
  grpc::Slice whole;
  (void)response.DumpToSingleSlice(&whole);
  return {status, std::string(whole.begin(), whole.end())};
}

std::string health_of(const std::shared_ptr<grpc::Channel>& channel, const std::string& service) {
  const std::string request = std::string{'\n', static_cast<char>(service.size())} + service;
  const RawAnswer answer = call_with_bytes(channel, "/grpc.health.v1.Health/Check", request);
  if (!answer.status.ok()) return "code " + std::to_string(answer.status.error_code());
  return answer.bytes == "\x08\x01" ? "SERVING" : answer.bytes == "\x08\x02" ? "NOT_SERVING" : "?";
}

v1::FireRequest volley(int shots, uint32_t pellets, v1::Detail detail) {
  v1::FireRequest request = shot_at_ball();
  v1::Weapon& gun = (*request.mutable_setup()->mutable_weapons())["gun"];
  gun.clear_recoil();
  gun.set_pellets(pellets);
  for (int n = 1; n < shots; ++n) *request.add_shots() = request.shots(0);
  request.set_detail(detail);
  return request;
}

v1::CastRequest fan_of_rays(int rays) {
  v1::CastRequest request;
  const std::vector<float> numbers(6 * rays, 1);
  request.mutable_rays()->Add(numbers.begin(), numbers.end());
  return request;
}

v1::PutMeshRequest strip_of(uint32_t triangles, float height) {
  v1::PutMeshRequest request;
  v1::Mesh& mesh = *request.mutable_mesh();
  for (uint32_t n = 0; n < triangles + 2; ++n) {
    for (const float value : {static_cast<float>(n), height, static_cast<float>(n % 2)})
      mesh.add_positions(value);
  }
  for (uint32_t n = 0; n < 3 * triangles; ++n) mesh.add_indices(n / 3 + n % 3);
  return request;
}

v1::EstimateRequest trials_at_ball(uint32_t trials) {
  auto request = from_json<v1::EstimateRequest>(
      "{" + kRangeSetup + "," + ball_snapshot(0, 0) +
      R"(, "scenarios": [{"shot": {"weapon": "gun", "aim": {"z": -1}, "target": 5}}]})");
  request.set_trials(trials);
  return request;
}

}  // namespace salvo
