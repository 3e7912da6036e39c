#include "tools/web/page_server.h"

#include <fmt/format.h>
#include <httplib.h>
#include <openssl/crypto.h>

#include "service/recording/open_file.h"
#include "tools/web/embedded.h"

namespace salvo {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr size_t kMostCallBytes = size_t{4} << 20U;

/// Through a provider, since httplib would otherwise spend longer compressing it than making it.
void send(httplib::Response& response, int status, const char* type, std::string text) {
  response.status = status;
  const size_t size = text.size();
  response.set_content_provider(
      size, type, [body = std::move(text)](size_t offset, size_t count, httplib::DataSink& sink) {
        return offset <= body.size() &&
               sink.write(body.data() + offset, std::min(count, body.size() - offset));
      });
}

void send_json(httplib::Response& response, int status, const Json& json) {
  send(response, status, "application/json", text_of(json));
}

/// Copying or writing JSON recurses.
bool refuse_deep_nesting(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  if (depth > 32) throw std::runtime_error("the call is nested too deeply");
  return true;
}

/// Another site can point a name of its own at this address, or post to it. The port is not
/// compared, so that a tunnel may use another.
const char* refusal_of(const httplib::Request& request, const std::string& root) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  if (name != kLoopback && name != "localhost") return "This page answers only to 127.0.0.1.";
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return "This page answers no other site.";
  if (request.path.size() < root.size() ||
      CRYPTO_memcmp(request.path.data(), root.data(), root.size()) != 0)
    return "Open the whole address that salvo printed.";
  return nullptr;
}

void add_files(httplib::Server& server, const std::string& root) {
  const auto add = [&](const char* name, const char* type, std::string_view content) {
    server.Get(root + name, [=](const httplib::Request&, httplib::Response& response) {
      send(response, 200, type, std::string(content));
    });
  };
  add("", "text/html; charset=utf-8", embedded_html());
  add("main.css", "text/css; charset=utf-8", embedded_style());
  add("main.js", "text/javascript; charset=utf-8", embedded_script());
}

}  // namespace

PageServer::PageServer(PageCalls calls, int port)
    : calls_(std::move(calls)),
      root_("/" + random_name() + random_name() + "/"),
      server_(std::make_unique<httplib::Server>()),
      port_(port) {
  if (embedded_script().empty()) {
    throw std::runtime_error(
        "this build has no page, as it found no esbuild, three.js or Chart.js: see "
        "docs/install.md");
  }
  server_->set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
  server_->set_pre_routing_handler([this](const auto& request, auto& response) {
    const char* const refusal = refusal_of(request, root_);
    if (refusal == nullptr) return httplib::Server::HandlerResponse::Unhandled;
    send(response, 403, "text/plain; charset=utf-8", refusal);
    return httplib::Server::HandlerResponse::Handled;
  });
  add_files(*server_, root_);
  for (const auto& [name, call] : calls_) {
    server_->Post(root_ + name, [&answer = call](const auto& request, auto& response) {
      try {
        send_json(response, 200, answer(Json::parse(request.body, refuse_deep_nesting)));
      } catch (const std::exception& error) {
        send_json(response, 400, {{"error", error.what()}});
      }
    });
  }
  server_->set_payload_max_length(kMostCallBytes);
  server_->set_tcp_nodelay(true);
  // A browser keeps six connections open, and each holds a thread while it waits.
  server_->new_task_queue = [] { return new httplib::ThreadPool(32); };
  // A refused request's body is never read, so its connection cannot be used again.
  server_->set_keep_alive_max_count(1);
  server_->set_keep_alive_timeout(1);
  // httplib's default would let another program share the port.
  server_->set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });

  if (port == 0) port_ = server_->bind_to_any_port(kLoopback);
  if (port_ < 0 || (port != 0 && !server_->bind_to_port(kLoopback, port)))
    throw std::runtime_error(fmt::format("cannot listen on {}:{}", kLoopback, port));
  listener_ = std::thread([this] { server_->listen_after_bind(); });
  // A server that is told to stop before it runs never does.
  while (!server_->is_running()) std::this_thread::yield();
}

PageServer::~PageServer() {
  server_->stop();
  listener_.join();
}

std::string PageServer::address() const {
  return fmt::format("http://{}:{}{}", kLoopback, port_, root_);
}

}  // namespace salvo
