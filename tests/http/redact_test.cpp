#include "http/redact.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/json.hpp"
#include "base/json_view.hpp"

namespace mishap::http {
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
           {"a=1&password=ab'cd&b=2", "a=1&password=REDACTED&b=2"},
           {R"({"html":"<a href=\"/?token=abc\">"})", R"({"html":"<a href=\"/?token=REDACTED\">"})"},
           {"data: {\"next\":\"/?token=\",\"token\":\"t\"}\n\n",
            "data: {\"next\":\"/?token=\",\"token\":\"REDACTED\"}\n\n"},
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

TEST(Redact, JsonStaysValidAndIsNotChangedASecondTime) {
  const std::array pieces{"token", "password", "key", "=",  ":", "\"", "'",   "\\", " ",  "&",      "{", "}",
                          "[",     "]",        "x",   "\n", ",", "1",  "://", "@",  "-u", "Bearer", ">", "</"};
  std::seed_seq seed{1};
  std::mt19937 dice(seed);
  const auto text = [&] {
    std::string made;
    for (size_t count = dice() % 7; count > 0; --count) made += pieces.at(dice() % pieces.size());
    return json_quote(made);
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::string json = fmt::format("{{{}: {}, {}: [{}, 1], {}:2}}", text(), text(), text(), text(), text());
    const std::string once = redact(json);
    ASSERT_TRUE(JsonDocument(once).root().exists()) << json << " became " << once;
    ASSERT_EQ(redact(once), once) << json;
  }
}

TEST(Redact, HidesAllOfAWordThatIsASecret) {
  const std::vector<std::string> command{
      "env", "DB_PASSWORD=a&b c", "ls", "-a", "x", "/bin/redis-cli", "-a", "pw", "-p", "1"};
  EXPECT_THAT(redact_command(command), testing::ElementsAre("env", "DB_PASSWORD=REDACTED", "ls", "-a", "x",
                                                            "/bin/redis-cli", "-a", "REDACTED", "-p", "1"));
  EXPECT_THAT(redact_command(std::vector<std::string>{"mysql", "-ppw"}), testing::ElementsAre("mysql", "-pREDACTED"));
}

TEST(Redact, KnowsFlagsThatTakeSecrets) {
  const std::vector<std::string> command{"x",       "--password",  "a b",    "--user", "me:pw",
                                         "-ume:pw", "--api-key=k", "--name", "n"};
  EXPECT_THAT(redact_command(command), testing::ElementsAre("x", "--password", "REDACTED", "--user", "me:REDACTED",
                                                            "-ume:REDACTED", "--api-key=REDACTED", "--name", "n"));
}

}  // namespace
}  // namespace mishap::http
