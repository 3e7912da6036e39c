#include "tools/web/page_server.h"

#include <gmock/gmock.h>
#include <httplib.h>

#include "tools/web/embedded.h"

namespace salvo {
namespace {

class PageGuards : public testing::Test {
 protected:
  void SetUp() override {
    if (embedded_script().empty()) GTEST_SKIP() << "this build has no page";
    server_.emplace(
        PageCalls{{"count",
                   [this](const Json& call) { return Json(calls_ += call.at("by").get<int>()); }}},
        0);
    const std::string address = server_->address();
    const size_t path = address.find('/', std::size("http://"));
    origin_ = address.substr(0, path);
    root_ = address.substr(path);
  }

  int status_of(const std::string& path, const httplib::Headers& headers = {},
                const std::string& body = R"({"by": 1})") {
    const httplib::Result result = httplib::Client(origin_).Post(path, headers, body, "text/plain");
    return result ? result->status : 0;
  }

  std::atomic<int> calls_ = 0;
  std::optional<PageServer> server_;
  std::string origin_;
  std::string root_;
};

TEST_F(PageGuards, OnlyTheWholeTokenOpensAnything) {
  EXPECT_TRUE(origin_.starts_with("http://127.0.0.1:"));
  EXPECT_EQ(root_.size(), 34U);
  EXPECT_NE(PageServer({}, 0).address().substr(origin_.size()), root_);
  std::string near = root_;
  near[32] ^= 1;
  for (const std::string& root : {std::string("/"), near, root_.substr(0, 20) + "/"}) {
    EXPECT_EQ(httplib::Client(origin_).Get(root)->status, 403);
    EXPECT_EQ(httplib::Client(origin_).Get(root + "main.js")->status, 403);
    EXPECT_NE(status_of(root + "count"), 200);
  }
  EXPECT_EQ(calls_, 0);
  EXPECT_EQ(status_of(root_ + "count", {{"Origin", origin_}}), 200);
  EXPECT_THAT(httplib::Client(origin_).Get(root_)->get_header_value("Content-Security-Policy"),
              testing::StartsWith("default-src 'none'"));
}

TEST_F(PageGuards, AnotherHostOrOriginIsRefusedEvenWithTheToken) {
  for (const auto& header : httplib::Headers{{"Host", "example.test"},
                                             {"Host", "127.0.0.1.example.test"},
                                             {"Origin", "http://example.test"},
                                             {"Origin", "http://127.0.0.1:1"},
                                             {"Origin", "null"}})
    EXPECT_EQ(httplib::Client(origin_).Get(root_, {header})->status, 403) << header.second;
  EXPECT_NE(status_of(root_ + "count", {{"Origin", "http://example.test"}}), 200);
  EXPECT_EQ(calls_, 0);
}

TEST_F(PageGuards, ABadCallGetsAnErrorAndTheNextIsAnswered) {
  for (const std::string& body : {std::string("{"), std::string("{}"), std::string(100000, '[')})
    EXPECT_EQ(status_of(root_ + "count", {}, body), 400);
  EXPECT_EQ(status_of(root_ + "count"), 200);
}

TEST_F(PageGuards, APortThatIsTakenIsNotShared) {
  const int port = std::stoi(origin_.substr(origin_.rfind(':') + 1));
  EXPECT_THAT([&] { PageServer({}, port); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("cannot listen")));
}

}  // namespace
}  // namespace salvo
