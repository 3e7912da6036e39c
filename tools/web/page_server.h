// Serves the built-in page, and answers its calls, to one user on this machine.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <thread>

#include "tools/web/json.h"

namespace httplib {
class Server;
}

namespace salvo {

/// By name. Each takes a call's JSON and returns its answer, on any thread. What it throws is shown
/// on the page.
using PageCalls = std::map<std::string, std::function<Json(const Json&)>>;

class PageServer {
 public:
  /// Port 0 is any that is free. Throws if it cannot listen, or the program was built with no page.
  PageServer(PageCalls calls, int port);
  ~PageServer();
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;

  /// Its path is a random token, without which nothing is answered.
  [[nodiscard]] std::string address() const;

 private:
  const PageCalls calls_;
  const std::string root_;
  std::unique_ptr<httplib::Server> server_;
  int port_;
  std::thread listener_;
};

}  // namespace salvo
