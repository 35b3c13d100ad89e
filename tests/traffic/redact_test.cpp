#include "traffic/redact.hpp"

#include <gmock/gmock.h>

namespace mishap::traffic {
namespace {

TEST(Redact, HidesCredentials) {
  for (const auto& [text, expected] : {
           std::pair{"https://me:pw@a.test/x?a=1&client_secret=s&user%5Bpassword%5D=p",
                     "https://me:REDACTED@a.test/x?a=1&client_secret=REDACTED&user%5Bpassword%5D=REDACTED"},
           {"https://token@a.test", "https://REDACTED@a.test"},
           {"Cookie: a=1; b=2", "Cookie: REDACTED"},
           {"curl -H 'X-Goog-Api-Key: k' -u me:pw --token t url",
            "curl -H 'X-Goog-Api-Key: REDACTED' -u me:REDACTED --token REDACTED url"},
           {R"({"accessToken" : "a\"b", "password":12, "n": 1})",
            R"({"accessToken" : "REDACTED", "password":"REDACTED", "n": 1})"},
           {R"({"token":
 ["a]", {"b": "c"}], "n": 1, "secret": {"v": "cut)",
            "{\"token\":\n \"REDACTED\", \"n\": 1, \"secret\": \"REDACTED\""},
           {R"(-d "{\"password\": \"p\"}")", R"(-d "{\"password\": \"REDACTED\"}")"},
           {"OPENAI_API_KEY='k k' run", "OPENAI_API_KEY='REDACTED' run"},
       }) {
    EXPECT_EQ(redact(text), expected);
  }
}

TEST(Redact, LeavesTheRestAlone) {
  for (const char* text : {"http://a.test:80/token/@me?max_tokens=5&keyboard=1", "python -u app.py",
                           "pytest tests/test_auth.py::test_token", "f.yaml:3:1: unknown key 'a'", "http://auth:8080/",
                           "stream_cutoff_tokens: 3", "password", "token:"}) {
    EXPECT_EQ(redact(text), text);
  }
}

TEST(Redact, KnowsFlagsThatTakeSecrets) {
  const std::vector<std::string> command{"x",       "--password",  "a b",    "--user", "me:pw",
                                         "-ume:pw", "--api-key=k", "--name", "n"};
  EXPECT_THAT(redact_command(command), testing::ElementsAre("x", "--password", "REDACTED", "--user", "me:REDACTED",
                                                            "-ume:REDACTED", "--api-key=REDACTED", "--name", "n"));
}

}  // namespace
}  // namespace mishap::traffic
