#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "host/backends/dispatch/select_backend.h"
#include "host/formats/level_file.h"
#include "service/ops/credential_watcher.h"
#include "service/ops/log.h"
#include "service/ops/metrics_port.h"
#include "service/recording/mesh_folder.h"
#include "service/recording/recorder.h"
#include "service/rpc/memory_watch.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_sources.h"
#include "tools/cli/level_flags.h"
#include "tools/cli/placement.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

constexpr std::chrono::milliseconds kLogWait{500};

struct ServeArguments {
  Placement placement;
  std::string listen = "127.0.0.1:50051";
  std::vector<std::string> levels;
  Selection selection;
  std::string mesh_folder;
  std::string record_folder;
  size_t record_max_bytes = 0;
  double record_max_days = 0;
  size_t gpu_min_rays = 0;
  double gpu_deadline_seconds = 5;
  double audit_fraction = 0;
  CredentialFiles credentials;
  bool insecure = false;
  std::string metrics_listen;
  std::string health_listen;
  std::string log_format = "text";
  std::string log_level = "info";
  double drain_seconds = 5;
  Limits limits;
  CLI::App* command = nullptr;
  CLI::Option* config = nullptr;
};

void check_access_flags(const ServeArguments& arguments) {
  const CredentialFiles& files = arguments.credentials;
  const bool has_tls = !files.certificate.empty();
  if (has_tls == files.key.empty())
    throw std::runtime_error("--tls-cert and --tls-key go together");
  if (!has_tls && !files.ca.empty())
    throw std::runtime_error("--tls-client-ca needs --tls-cert and --tls-key");
  const bool has_login = !files.tokens.empty() || !files.ca.empty();
  if (is_local_address(arguments.listen) || (has_tls && has_login)) return;
  const std::string lacking = std::string(has_tls ? "" : "no encryption (--tls-cert)") +
                              (has_tls || has_login ? "" : " and ") +
                              (has_login ? "" : "no login (--token-file or --tls-client-ca)");
  const std::string risk =
      arguments.listen + " may be reached from other machines, with " + lacking;
  if (!arguments.insecure)
    throw std::runtime_error(risk + "; pass --insecure if that network is trusted");
  log_event(LogLevel::kWarn, "insecure", risk);
}

/// Call it before any thread starts, so that all inherit the mask and only sigtimedwait gets the
/// signals.
sigset_t block_serve_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // Neither a log reader that dies nor a limit on a file's size may end the matches.
  for (const int signal : {SIGPIPE, SIGXFSZ}) (void)std::signal(signal, SIG_IGN);
  return signals;
}

/// The usual soft limit of 1024 is less than the streams that a server takes.
void allow_all_descriptors() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  (void)setrlimit(RLIMIT_NOFILE, &files);
}

/// Stacks count toward a limit on data, and no thread needs the usual 8 MiB.
void shrink_new_stacks() {
  pthread_attr_t usual;
  pthread_attr_init(&usual);
  pthread_attr_setstacksize(&usual, size_t{2} << 20U);
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
}

/// By itself the allocator may keep 64 MiB of freed memory for each of a dozen threads.
void fit_allocator_to(size_t memory_bytes) {
  const auto largest_kept = static_cast<int>(std::min(memory_bytes / 256, size_t{32} << 20U));
  mallopt(M_MMAP_THRESHOLD, largest_kept);
  mallopt(M_TRIM_THRESHOLD, 2 * largest_kept);
}

/// Whatever is stuck by then: a disk, a GPU or a client.
void exit_within(double seconds) {
  (void)std::signal(SIGALRM, [](int /*signal*/) { _exit(1); });
  alarm(static_cast<unsigned>(std::ceil(seconds)));
}

template <class Unit>
std::chrono::nanoseconds duration_of(double count) {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(count * Unit(1));
}

/// Returns SIGINT or SIGTERM. Until then it reloads credentials: each second, and on SIGHUP.
int wait_for_stop(const sigset_t& signals, CredentialWatcher& credentials) {
  constexpr timespec kBetweenReloads{.tv_sec = 1};
  while (true) {
    const int signal = sigtimedwait(&signals, nullptr, &kBetweenReloads);
    if (signal == SIGINT || signal == SIGTERM) return signal;
    credentials.reload();
  }
}

std::unique_ptr<Engine> make_monitored_engine(const ServeArguments& arguments, Monitor& monitor,
                                              Health& health) {
  const std::string name = backend_name(arguments.placement);
  const uint32_t threads = thread_count(arguments.placement);
  const auto deadline = duration_of<std::chrono::seconds>(arguments.gpu_deadline_seconds);
  SelectedBackend selected = select_backend(
      name, {.cpu = {.threads = threads},
             .gpu_min_cost = arguments.gpu_min_rays,
             .audit_fraction = arguments.audit_fraction,
             .events = monitor.backend_events(health, name == "cuda"),
             .gpu_deadline = deadline.count() > 0 ? GpuDeadline(deadline) : std::nullopt});
  auto engine = std::make_unique<Engine>(
      std::move(selected.backend), arguments.limits,
      BatcherOptions{.cores = threads,
                     .gpus = selected.gpus,
                     .on_wait = std::bind_front(&Monitor::job_waited, &monitor),
                     .on_slow = std::bind_front(&Monitor::job_slowed, &monitor)});
  monitor.backend_started(engine->info(), selected.gpus, selected.no_gpu);
  return engine;
}

std::vector<StoredMesh> store_levels(const ServeArguments& arguments, MeshStore& store) {
  const auto warn = [](const std::string& warning) {
    log_event(LogLevel::kWarn, "level_warning", warning);
  };
  std::vector<StoredMesh> levels;
  for (const std::string& file : arguments.levels) {
    const MeshData level = read_level(file, arguments.selection, warn);
    levels.push_back(store.put(upload_of(level).mesh(), Field().field("mesh")));
    log_event(LogLevel::kInfo, "level", in_quotes(file) + " has the id " + levels.back().id);
  }
  return levels;
}

void serve_until_stopped(const ServeArguments& arguments, const sigset_t& signals) {
  check_access_flags(arguments);
  allow_all_descriptors();
  shrink_new_stacks();
  fit_allocator_to(arguments.limits.memory_bytes);
  Monitor monitor;
  CredentialWatcher credentials(arguments.credentials, monitor);
  ServerOptions options{.access = &credentials.access(),
                        .observer = &monitor,
                        .health_address = arguments.health_listen};
  const std::unique_ptr<Engine> engine = make_monitored_engine(arguments, monitor, *options.health);
  MeshStore& meshes = engine->context().meshes;
  if (!arguments.mesh_folder.empty())
    keep_meshes_in(meshes, arguments.mesh_folder, monitor.storage_warner("mesh_dir"));
  if (!arguments.record_folder.empty()) {
    options.open_match_log = record_into(
        arguments.record_folder, monitor.storage_warner("record"),
        std::min(kRecorderQueueBytes, recorder_share(arguments.limits)),
        {arguments.record_max_bytes, duration_of<std::chrono::days>(arguments.record_max_days)});
  }
  // Held, so that the store never drops them.
  const std::vector<StoredMesh> levels = store_levels(arguments, meshes);

  malloc_trim(0);  // What is resident now is set aside for good.
  Server server(*engine, arguments.listen, thread_count(arguments.placement), options);
  std::string ports = "listening on " + server.address() + '\n';
  std::optional<MetricsPort> metrics;
  if (!arguments.metrics_listen.empty()) {
    metrics.emplace(arguments.metrics_listen, monitor, server, *options.health);
    ports += "metrics on " + metrics->address() + '\n';
  }
  if (!arguments.health_listen.empty()) ports += "health on " + server.health_address() + '\n';
  log_event(LogLevel::kInfo, "serving", "on " + server.address());
  (void)flush_log(kLogWait);
  std::cout << ports << std::flush;

  const bool drains = wait_for_stop(signals, credentials) == SIGTERM;
  exit_within((drains ? arguments.drain_seconds : 0) + Server::kStopTime.count() + 2);
  if (drains) {
    log_event(LogLevel::kInfo, "draining", "streams are told to move",
              {{"streams", static_cast<double>(server.load().streams)}});
    server.drain(std::chrono::milliseconds(std::lround(1000 * arguments.drain_seconds)));
  }
  log_event(LogLevel::kInfo, "stopping", "finishing the work in flight",
            {{"streams", static_cast<double>(server.load().streams)}});
}

int serve_command(const ServeArguments& arguments) {
  complete_flags(*arguments.command, *arguments.config);
  if (arguments.levels.empty()) refuse_selection(arguments.selection, "no --level is given");
  const bool logs_json = arguments.log_format == "json";
  const auto level = std::ranges::find(kLogLevelNames, arguments.log_level);
  const sigset_t signals = block_serve_signals();
  start_log(logs_json ? LogFormat::kJson : LogFormat::kText,
            static_cast<LogLevel>(level - kLogLevelNames.begin()));
  std::optional<std::string> failure;
  try {
    serve_until_stopped(arguments, signals);
  } catch (const std::exception& error) {
    failure = error.what();
    if (logs_json) log_event(LogLevel::kError, "cannot_serve", *failure);
  }
  // An ordinary exit would wait for the thread that is blocked in a write.
  if (!flush_log(kLogWait)) _exit(failure ? 1 : 0);
  if (failure && !logs_json) throw std::runtime_error(*failure);
  return failure ? 1 : 0;
}

void add_access_flags(CLI::App& serve, ServeArguments& given) {
  const auto add_file = [&](const char* flag, std::string& file, const char* meaning) {
    serve.add_option(flag, file, meaning)->type_name("FILE")->group("Access");
  };
  CredentialFiles& files = given.credentials;
  add_file("--tls-cert", files.certificate, "Serve TLS with this PEM certificate chain");
  add_file("--tls-key", files.key, "Its private key");
  add_file("--tls-client-ca", files.ca, "Require client certificates that this CA signed");
  add_file("--token-file", files.tokens, "Require one of these bearer tokens, one a line");
  serve.add_flag("--insecure", given.insecure, "Let other machines in without TLS and a login")
      ->group("Access");
}

void add_operating_flags(CLI::App& serve, ServeArguments& given) {
  const auto add = [&](const char* flag, std::string& value, const char* meaning) {
    return serve.add_option(flag, value, meaning)->capture_default_str()->group("Operating");
  };
  add("--metrics-listen", given.metrics_listen, "HOST:PORT for Prometheus, at /metrics");
  add("--health-listen", given.health_listen, "HOST:PORT for gRPC health checks without TLS");
  add("--log-format", given.log_format, "Of the log on standard error")
      ->check(CLI::IsMember({"text", "json"}));
  add("--log-level", given.log_level, "debug has a line for each request, and trace for each batch")
      ->check(
          CLI::IsMember(std::vector<std::string>(kLogLevelNames.begin(), kLogLevelNames.end())));
  add("--mesh-dir", given.mesh_folder, "Keep meshes here across restarts")->type_name("DIR");
  add("--record", given.record_folder, "Write each match here, for salvo replay")->type_name("DIR");
  add_number(serve, "--record-max-bytes", given.record_max_bytes,
             "Delete the oldest recordings beyond this many in all; 0 for no limit", 0, 1e15)
      ->group("Operating");
  add_number(serve, "--record-max-days", given.record_max_days,
             "Delete recordings that ended longer ago; 0 for no limit", 0, 36500)
      ->group("Operating");
  add_number(serve, "--gpu-deadline-seconds", given.gpu_deadline_seconds,
             "How long to wait for a GPU before the CPU takes over; 0 for ever", 0, 86400)
      ->group("Operating");
  add_number(serve, "--audit", given.audit_fraction,
             "The fraction of batches to run on the reference too, and compare", 0, 1)
      ->group("Operating");
  add_number(serve, "--drain-seconds", given.drain_seconds,
             "How long streams have to move after SIGTERM", 0, 86400)
      ->group("Operating");
}

void add_limit_flags(CLI::App& serve, Limits& limits) {
  for (const LimitRow& row : kLimitRows) {
    std::string flag = std::string("--max-") + row.name;
    std::ranges::replace(flag, '_', '-');
    add_number(serve, flag, limits.*row.member, row.meaning, 1, static_cast<double>(row.ceiling))
        ->group("Limits");
  }
}

}  // namespace

void add_serve_command(CommandLine& line) {
  const auto given = std::make_shared<ServeArguments>();
  CLI::App& serve = line.add("serve", "Serve over gRPC", "--level arena.glb",
                             [given] { return serve_command(*given); });
  given->command = &serve;
  given->config = serve
                      .add_option("--config",
                                  "TOML with any of these flags. SALVO_NAME in the environment "
                                  "beats it, and a flag beats both")
                      ->type_name("FILE");
  serve.add_option("--listen", given->listen, "HOST:PORT; port 0 picks one")->capture_default_str();
  serve.add_option("--level", given->levels, "A level to load at the start, and keep")
      ->type_name("FILE");
  add_selection_flags(serve, given->selection);
  add_backend_flags(serve, given->placement);
  add_number(serve, "--gpu-min-rays", given->gpu_min_rays,
             "The least batch that auto sends to a GPU; 0 to measure it", 0, 1e9);
  add_access_flags(serve, *given);
  add_operating_flags(serve, *given);
  add_limit_flags(serve, given->limits);
}

}  // namespace salvo
