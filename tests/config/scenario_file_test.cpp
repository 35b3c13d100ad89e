#include "config/scenario_file.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <nlohmann/json.hpp>

namespace mishap::config {
namespace {

using testing::HasSubstr;

std::string error_of(const std::string& text) {
  try {
    parse_scenario(text, "f.yaml");
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no error";
}

std::string with(std::string_view match, std::string_view rest) {
  return fmt::format("experiments:\n- match: {{{}}}\n  {}\n", match, rest);
}

faults::Experiment first_of(const std::string& text) {
  return parse_scenario(text, "f.yaml").scenario.experiments.front();
}

TEST(ScenarioFile, BareNamesTakeTheDefaults) {
  for (const auto& [fault, name] : {std::pair{"http_status", "503"},
                                    {"timeout", "time out after 30 s"},
                                    {"Reset", "reset"},
                                    {"drop", "drop at 50%"},
                                    {"trickle", "trickle at 2 KiB/s"},
                                    {"delay", "delay 3 s"},
                                    {"truncate", "truncate to 50%"},
                                    {"stale", "stale"},
                                    {"{response_body: true}", "200"},
                                    {"{response_headers: {A: 1}}", "503"},
                                    {"{delay: 1s..5s, reset: true, stale: false}", "delay 1 s to 5 s, then reset"}}) {
    EXPECT_EQ(first_of(with("url: '*'", fmt::format("fault: {}", fault))).name, name);
  }
}

TEST(ScenarioFile, ErrorsNameThePlaceAndTheNearestKey) {
  EXPECT_THAT(error_of(with("url: '*'", "fualt: reset")),
              HasSubstr("f.yaml:3:3: unknown key 'fualt'; did you mean 'fault'?"));
  EXPECT_THAT(error_of(with("url: a, url: b", "fault: reset")), HasSubstr("f.yaml:2:19: duplicate key 'url'"));
  EXPECT_THAT(error_of(with("url: ", "fault: reset")), HasSubstr("f.yaml:2:11: url: a value is missing"));
  EXPECT_THAT(error_of(with("url: *.example.com", "fault: reset")), HasSubstr("in quotes"));
  for (const auto& [rest, words] : {std::pair{"fault: {status: 500}", "did you mean 'http_status'"},
                                    {"fault: {timeout: 30}", "a number and a unit"},
                                    {"fault: {drop: 100%}", "whole"},
                                    {"fault: {reset: true, drop: 1%}", "two faults"},
                                    {"fault: {reset: false}", "does nothing"},
                                    {"fault: {drop: 1%, after_origin: true}", "'after_origin' goes with"},
                                    {"fault: {cut: clean}", "'stream_cutoff_tokens' has no default"},
                                    {"fault: {http_status: 600}", "from 200 to 599"},
                                    {"fault: {grpc_status: unavailble}", "did you mean 'UNAVAILABLE'"},
                                    {R"(fault: {response_headers: {A: "1\r\nB: 2"}})", "line break"},
                                    {"fault: {response_body: {a: 1}}", "a body is text"},
                                    {"fault: reset\n  when: {first: 0}", "1 or more"},
                                    {"fault: reset\n  when: {first: 1, nth: 2}", "one trigger"},
                                    {"fault: reset\n  probability: 20", "from 0 to 1"}}) {
    EXPECT_THAT(error_of(with("url: '*'", rest)), HasSubstr(words));
  }
}

TEST(ScenarioFile, AnExperimentThatCanNeverMatchIsAnError) {
  for (const char* match :
       {"host: 'a.test:80'", "host: 'https://a.test'", "path: v1/*", "path: '/a?b=1'", "url: 'ftp://a'", "url: 'a:0'",
        "url: 'a/#b'", "url: a b", "method: []", "method: 'GET, POST'", "method: CONNECT", "app: /bin/node",
        "conditions: [{query: a, greater_than: 2, less_than: 1}]", "conditions: [{header: a, exists: false, is: b}]"}) {
    EXPECT_THAT(error_of(with(match, "fault: reset")), HasSubstr("can never match")) << match;
  }
}

TEST(ScenarioFile, FaultkitsFormatLoads) {
  const faults::Scenario scenario = parse_scenario(R"(
name: mine
requires: {platform: linux, kernel_min: "5.8"}
experiments:
  - &base
    name: limited
    probability: 0.2
    match: {host: 127.0.0.1*, path: /v1/*}
    fault:
      http_status: 429
      stream_cutoff_tokens: 0
      response_headers: {Retry-After: 30, content-type: text/plain}
      response_body: |
        slow down
  - <<: *base
    fault: {http_status: 500, stream_cutoff_tokens: 80}
)",
                                                   "f.yaml")
                                        .scenario;
  const auto& response = std::get<faults::Respond>(scenario.experiments[0].faults[0].action).response;
  EXPECT_EQ(response.head.headers.lines(), "Content-Length: 10\r\nRetry-After: 30\r\ncontent-type: text/plain\r\n");
  EXPECT_EQ(scenario.experiments[1].trigger.probability, 0.2);
  EXPECT_TRUE(scenario.experiments[1].faults[0].is<faults::Cutoff>());
}

TEST(ScenarioFile, AsPeopleSaveIt) {
  const std::string clean = "name: a\nexperiments:\n- match: {url: '*'}\n  fault:\n    response_body: |\n      😀\n";
  for (const std::string& text : {clean, "\xef\xbb\xbf---\n" + clean + "\n---\n",
                                  std::string("\r\nName: a\r\n\r\nEXPERIMENTS:\r\n- Match: {URL: '*'}\r\n  Fault:\r\n  "
                                              "  Response_Body: |\r\n      😀\r\n"),
                                  std::string("{\n\t\"experiments\": [{\"match\": {\"url\": \"*\"},\n\t\"fault\": "
                                              "{\"response_body\": \"\\ud83d\\ude00\\n\"}}]}")}) {
    EXPECT_EQ(std::get<faults::Respond>(first_of(text).faults[0].action).response.body, "😀\n") << text;
  }
  EXPECT_THAT(error_of("\n# nothing\n"), HasSubstr("the file is empty"));
  EXPECT_THAT(error_of(clean + "---\n" + clean), HasSubstr("f.yaml:8:1: a file holds one document"));
}

RC_GTEST_PROP(ScenarioFile, WhatIsSavedReadsBackTheSame, ()) {
  const auto pieces = *rc::gen::resize(5, rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
                                              "a", "1", ".", "0", "e", "-", " ", "#", ": ", "\n", "\t", "\"", "'", "\\",
                                              "*", "~", "null", "True", "<<", "é", "😀", "\x7f", "%", "---")));
  const std::string text = json_quote(fmt::format("{}", fmt::join(pieces, "")));
  const Node node = Node::parse(fmt::format("{{k: {0}, list: [{0}, 1.10, true, null], map: {{{0}: {0}}}}}", text), "f");
  RC_ASSERT(dump_json(Node::parse(node.to_yaml(), "f").to_json(Numbers::Verbatim)) ==
            dump_json(node.to_json(Numbers::Verbatim)));
}

TEST(ScenarioFile, LimitsAreRefusedByName) {
  std::string bomb = "k0: &a0 [xxxxxxxx]\n";
  for (int i = 1; i < 30; ++i) bomb += fmt::format("k{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(error_of(bomb), HasSubstr("limit of 16 MiB"));
  for (const size_t depth : {257, 100'000})
    EXPECT_THAT(error_of(std::string(depth, '[') + std::string(depth, ']')), HasSubstr("limit of 256"));
  EXPECT_THAT(error_of("a: &a [*a]"), HasSubstr("cannot refer to what holds it"));
}

}  // namespace
}  // namespace mishap::config
