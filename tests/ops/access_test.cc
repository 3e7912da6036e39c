#include <csignal>

#include "tests/ops/certificates.h"
#include "tests/ops/served.h"

namespace salvo {
namespace {

using testing::Not;

const std::string kToken = "c2Fsdm8tdGVzdC10b2tlbg==";
const std::string kOtherToken = "another-token-of-some-length";
const std::string kReflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

bool lets_in(const Served& server, const ClientAccess& access) {
  return call_with_bytes(open_channel(server.address, access), "GetInfo", "").status.ok();
}

void reload_until(const Served& server, const std::string& series, double value) {
  server.signal(SIGHUP);
  ASSERT_TRUE(server.wait_until([&] { return server.metric(series) == value; })) << server.log();
}

class Tls : public testing::Test {
 protected:
  [[nodiscard]] static std::vector<std::string> flags_for(const Certificate& certificate) {
    return {"--tls-cert", save_file("server.pem", certificate.pem), "--tls-key",
            save_file("server.key", certificate.key_pem)};
  }

  [[nodiscard]] std::vector<std::string> mutual_flags() const {
    std::vector<std::string> flags = flags_for(own_);
    flags.insert(flags.end(), {"--tls-client-ca", save_file("clients.pem", ca_.pem)});
    return flags;
  }

  [[nodiscard]] ClientAccess showing(const Certificate& certificate) const {
    return {true, ca_.pem, certificate.pem, certificate.key_pem};
  }

  Certificate ca_{"ca"};
  Certificate other_ca_{"other ca"};
  Certificate own_{"server", &ca_};
  Certificate client_{"client", &ca_};
};

TEST(Tokens, EveryCallButHealthRefusesEachWrongOrMissingOneBeforeParsing) {
  const Served server({"--token-file", save_file("tokens", kToken + "\n" + kOtherToken)});
  const auto channel = open_channel(server.address);
  std::vector<std::string> methods{kReflection, "/no.Such/Method"};
  const auto* service = v1::Setup::descriptor()->file()->service(0);
  for (int i = 0; i < service->method_count(); ++i)
    methods.emplace_back(service->method(i)->name());
  const std::vector<std::string> wrong{"",
                                       "Bearer",
                                       "Bearer wrong",
                                       kToken,
                                       "Basic " + kToken,
                                       "Bearer " + kToken + "x",
                                       "Bearer " + kToken.substr(0, 23),
                                       "Bearer C" + kToken.substr(1)};
  for (const std::string& method : methods) {
    for (const std::string& header : wrong) {
      EXPECT_EQ(call_with_bytes(channel, method, "\xff\xff", header).status.error_code(),
                grpc::UNAUTHENTICATED)
          << method << " with " << header;
    }
  }
  EXPECT_EQ(server.metric(R"(salvo_requests_total{code="UNAUTHENTICATED",method="Play"})"), 8);
  EXPECT_EQ(health_of(channel), "SERVING");
  for (const std::string& header : {"Bearer " + kToken, "bearer " + kOtherToken}) {
    EXPECT_EQ(call_with_bytes(channel, "Fire", "\xff\xff", header).status.error_code(),
              grpc::INVALID_ARGUMENT);
    // list_services: "".
    EXPECT_THAT(
        call_with_bytes(channel, kReflection, {"\x3a\x00", 2}, header).bytes,
        testing::AllOf(HasSubstr("salvo.v1.SalvoService"), HasSubstr("grpc.health.v1.Health")));
    // file_containing_symbol.
    EXPECT_THAT(
        call_with_bytes(channel, kReflection, "\x22\x15grpc.health.v1.Health", header).bytes,
        HasSubstr("HealthCheckResponse"));
  }
  // 72 refusals in a moment, of which the log takes ten in ten seconds.
  EXPECT_LT(std::ranges::count(server.log(), '\n'), 40);
}

TEST(Tokens, ChangeWithoutARestartAndABrokenFileKeepsTheOld) {
  const Served server({"--token-file", save_file("tokens", kToken)});
  EXPECT_FALSE(lets_in(server, {.token = kOtherToken}));
  save_file("tokens", kOtherToken);  // With no signal.
  ASSERT_TRUE(server.wait_for_log("credentials_reloaded"));
  EXPECT_TRUE(lets_in(server, {.token = kOtherToken}));
  EXPECT_FALSE(lets_in(server, {.token = kToken}));

  const std::string current = R"(salvo_credentials_current{kind="tokens"})";
  for (const std::string& broken : {std::string("# none\n"), "\n\"" + kToken + "\"\n"}) {
    save_file("tokens", broken);
    reload_until(server, current, 0);
    EXPECT_TRUE(lets_in(server, {.token = kOtherToken}));
    EXPECT_FALSE(lets_in(server, {}));
    save_file("tokens", kOtherToken);
    reload_until(server, current, 1);
  }
  EXPECT_THAT(server.log(), HasSubstr("tokens: it holds no token; the old credentials stay"));
  EXPECT_THAT(server.log(), HasSubstr("tokens, line 2: a line has one token"));
  EXPECT_THAT(server.log(), Not(HasSubstr(kToken)));
}

TEST(Tokens, AreReadAsEditorsSaveThemAndCommentsAreNotTokens) {
  const Served server(
      {"--token-file", save_file("tokens", "\xEF\xBB\xBF" + kToken + " \r\n\r\n#old\r\n\t" +
                                               kOtherToken + " # lobby")});
  for (const std::string& token : {kToken, kOtherToken})
    EXPECT_TRUE(lets_in(server, {.token = token}));
  for (const char* token : {"#old", "old", "lobby"})
    EXPECT_FALSE(lets_in(server, {.token = token}));
}

TEST(Secrets, NoSeedOrTokenIsInALogAnErrorOrAMetric) {
  constexpr uint64_t kSeed = 7311235813213455891;
  Served server({"--token-file", save_file("tokens", kToken), "--log-level=debug", "--audit=1"});
  v1::FireRequest request = volley(1, 1);
  request.mutable_setup()->set_seed(kSeed);
  request.mutable_setup()->set_recoil_seed(kSeed);
  const auto fire_with = [&](const std::string& token) {
    return Client(server.address, {.token = token}).fire(request);
  };
  std::string said = fire_with(kToken).DebugString();
  said += refusal_of([&] { return fire_with(kOtherToken); });
  said += call_with_bytes(open_channel(server.address), "Fire",
                          request.SerializeAsString() + "\xff", "Bearer " + kToken)
              .status.error_message();
  request.mutable_setup()->set_max_rewind_seconds(-1);
  said += refusal_of([&] { return fire_with(kToken); }) + server.metrics_page();
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
  for (const char* heard : {"answered", "known token", "do not parse", "max_rewind_seconds"})
    EXPECT_THAT(server.log(), HasSubstr(heard));
  for (const std::string& secret : {std::to_string(kSeed), kToken, kOtherToken})
    EXPECT_THAT(said + server.log() + server.output(), Not(HasSubstr(secret)));
}

TEST_F(Tls, ServesOnlyClientsThatSpeakItAndTrustTheServer) {
  const Served server(flags_for(own_));
  EXPECT_TRUE(lets_in(server, {true, ca_.pem}));
  EXPECT_FALSE(lets_in(server, {}));
  EXPECT_FALSE(lets_in(server, {true, other_ca_.pem}));
  EXPECT_EQ(health_of(open_channel(server.health_address)), "SERVING");
}

TEST_F(Tls, MutualTlsRefusesAMissingForeignOrExpiredCertificate) {
  const Served server(mutual_flags());
  EXPECT_TRUE(lets_in(server, showing(client_)));
  EXPECT_FALSE(lets_in(server, {true, ca_.pem}));
  EXPECT_FALSE(lets_in(server, showing(Certificate("client", &other_ca_))));
  EXPECT_FALSE(lets_in(server, showing(Certificate("client", &ca_, -1))));
  const Certificate namesake("ca");
  EXPECT_FALSE(lets_in(server, showing(Certificate("client", &namesake))));
}

TEST_F(Tls, CertificatesChangeWithoutARestartAndBrokenOnesKeepTheOld) {
  const Served server(mutual_flags());
  Client connected(server.address, showing(client_));
  (void)connected.info();
  const Certificate renewed("server", &other_ca_, 30);
  const Certificate new_client("client", &other_ca_);
  const std::string current = R"(salvo_credentials_current{kind="tls"})";
  save_file("server.pem", renewed.pem);
  reload_until(server, current, 0);
  EXPECT_TRUE(server.wait_for_log("is not the key of"));
  EXPECT_TRUE(lets_in(server, showing(client_)));

  save_file("clients.pem", other_ca_.pem);
  save_file("server.key", renewed.key_pem);
  reload_until(server, current, 1);
  EXPECT_TRUE(lets_in(server, {true, other_ca_.pem, new_client.pem, new_client.key_pem}));
  EXPECT_FALSE(lets_in(server, {true, other_ca_.pem, client_.pem, client_.key_pem}));
  EXPECT_EQ(connected.info().backend(), "cpu");
  EXPECT_NEAR(server.metric("salvo_certificate_expiry_timestamp_seconds"),
              static_cast<double>(time(nullptr) + 30 * 86400), 600);
}

TEST_F(Tls, TheServerWillNotStartWithFilesThatCannotWork) {
  const auto refusal = [](const std::string& certificate, const std::string& key) {
    Program server({"serve", "--listen=127.0.0.1:0", "--tls-cert", save_file("a.pem", certificate),
                    "--tls-key", save_file("a.key", key)});
    EXPECT_EQ(server.wait(), 1);
    return server.log();
  };
  const Certificate expired("server", &ca_, -1);
  EXPECT_THAT(refusal(expired.pem, expired.key_pem), HasSubstr("a.pem: it expired at"));
  EXPECT_THAT(refusal(own_.pem, client_.key_pem), HasSubstr("a.key: this is not the key of"));
  EXPECT_THAT(refusal(own_.key_pem, own_.pem), HasSubstr("a.pem: it holds no certificate"));
  EXPECT_THAT(refusal(own_.pem, ""), HasSubstr("a.key: it holds no private key"));
  EXPECT_THAT(refusal(own_.pem + ca_.pem.substr(0, 99), own_.key_pem),
              HasSubstr("a.pem: certificate 2 is damaged"));
}

TEST_F(Tls, OtherMachinesNeedBothEncryptionAndALoginOrElseInsecure) {
  // The level is missing, so a server that passes the check stops before it listens.
  const auto ending = [](std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"serve", "--backend=cpu", "--listen=0.0.0.0:0", "--level=absent.obj"});
    Program server(flags);
    EXPECT_EQ(server.wait(), 1);
    return server.log();
  };
  const std::string tokens = "--token-file=" + save_file("tokens", kToken);
  std::vector<std::string> tls = flags_for(own_);
  EXPECT_THAT(ending({tokens}), HasSubstr("with no encryption (--tls-cert); pass --insecure"));
  EXPECT_THAT(ending(tls), HasSubstr("with no login"));
  EXPECT_THAT(ending({"--tls-client-ca=ca.pem"}), HasSubstr("needs --tls-cert"));
  tls.push_back(tokens);
  for (const auto& flags : {tls, mutual_flags(), {"--insecure"}})
    EXPECT_THAT(ending(flags), HasSubstr("absent.obj"));
}

TEST_F(Tls, CommandsBringTheirCredentialsToCallsAndStreams) {
  const std::string tokens = "--token-file=" + save_file("tokens", kToken);
  std::vector<std::string> flags = mutual_flags();
  flags.push_back(tokens);
  const Served server(flags);
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--server", server.address, "--tls-ca", save_file("ca.pem", ca_.pem),
                               "--tls-cert", save_file("client.pem", client_.pem), "--tls-key",
                               save_file("client.key", client_.key_pem)});
    Program command(words);
    const int status = command.wait();
    return std::to_string(status) + " " + command.log();
  };
  const std::string request = SALVO_SOURCE_DIR "/examples/requests/headshot.json";
  EXPECT_EQ(run({"fire", request, tokens}), "0 ");
  EXPECT_EQ(run({"load", "--seconds=0.05", tokens}), "0 ");
  EXPECT_THAT(run({"fire", request}), testing::ContainsRegex("^1 .*this server needs the header"));
}

}  // namespace
}  // namespace salvo
