#include <fmt/format.h>
#include <gmock/gmock.h>

#include "config/scenario_file.hpp"
#include "faults/lineup.hpp"
#include "faults/plan.hpp"

namespace mishap::faults {
namespace {

struct NodeApp final : Peer {
  AppNames app_names() override {
    return std::make_shared<std::vector<std::string>>(std::vector<std::string>{"node", "MainThread"});
  }
};

/// Scenarios that are on, in simulated time.
class Engine {
 public:
  explicit Engine(const std::vector<std::string>& experiment_lists, uint64_t seed = 1)
      : lineup_(load(experiment_lists, seed)) {}

  Plan send(std::string_view url = "http://a.test/", std::string_view body = "", Duration at = 0s) {
    const http::UrlParts parts = http::split_url(url);
    const http::Origin origin = http::Origin::from(parts).value_or(http::Origin());
    http::Request request;
    request.method = body.empty() ? "GET" : "POST";
    request.target = parts.target;
    request.body_size = body.size();
    request.headers.add("X-Version", "3.9");
    request.headers.add("X-Version", "4.1");
    NodeApp app;
    Subject subject(request, origin, app);
    EXPECT_TRUE(subject.set_body(body));
    return decide(lineup_.candidates(subject), subject, Clock::time_point(at));
  }

  /// One request a second: 'x' for each that is broken.
  std::string pattern(int count) {
    std::string marks;
    for (int i = 0; i < count; ++i) marks += send("http://a.test/", "", i * 1s).actor ? 'x' : '.';
    return marks;
  }

 private:
  static std::vector<std::shared_ptr<LiveScenario>> load(const std::vector<std::string>& experiment_lists,
                                                         uint64_t seed) {
    std::vector<std::shared_ptr<LiveScenario>> live;
    live.reserve(experiment_lists.size());
    for (const std::string& list : experiment_lists) {
      live.push_back(std::make_shared<LiveScenario>(
          config::parse_scenario("experiments: [" + list + "]", "test").scenario, seed, Clock::time_point()));
    }
    return live;
  }

  Lineup lineup_;
};

bool matches(std::string_view match, std::string_view url, std::string_view body = "") {
  return Engine({fmt::format("{{match: {{{}}}, fault: reset}}", match)}).send(url, body).actor.has_value();
}

std::string for_all(std::string_view rest) { return fmt::format("{{match: {{url: '*'}}, {}}}", rest); }

TEST(Match, Urls) {
  constexpr std::string_view kUrl = "https://API.Example.com.:8443/v1/caf%C3%A9/7?b=2&a=x%20y";
  for (const char* match : {"url: api.example.COM.", "url: 'https://*.example.com:84*'", "url: '*/v1/*/7'",
                            "url: /v1/café/7", "url: 'wss://*?*a=x y'", "host: 'a?i.*'", "path: '/v1/caf%C3%A9/?'",
                            "host: '*.com', path: '*7'", "method: [put, get]", "app: 'NO*'"}) {
    EXPECT_TRUE(matches(match, kUrl)) << match;
  }
  for (const char* match : {"url: example.com", "url: 'http://*'", "url: '*:443'", "url: '*/v1'", "url: '*?b=2'",
                            "host: '*.api.example.com'", "path: '/V1/*'", "method: POST", "app: curl"}) {
    EXPECT_FALSE(matches(match, kUrl)) << match;
  }
  EXPECT_TRUE(matches("url: 'a.test:443/'", "https://a.test/"));
}

TEST(Match, Conditions) {
  const auto holds = [](std::string_view condition) {
    return matches(fmt::format("conditions: [{{{}}}]", condition), "http://a.test/?region=eu&q=a+b&flag",
                   R"({"total": 100.0, "id": 9007199254740993, "a/b": [true, null], "note": "a gift"})");
  };
  for (const char* condition :
       {"header: x-version, matches: '^4\\.'", "header: Other, is_not: a", "header: Other, exists: false",
        "query: region, is: eu", "query: q, contains: 'a b'", "query: flag", "json: /total, is: 100",
        "json: /total, greater_than: 99, less_than: 1e3", "json: /a~1b/0, is: true", "json: /a~1b/1, is: null",
        "json: /id, is_not: 9007199254740992", "body_contains: gift"}) {
    EXPECT_TRUE(holds(condition)) << condition;
  }
  for (const char* condition :
       {"header: X-Version, is_not: '4.1'", "header: Other", "query: Region", "json: /total, greater_than: 100",
        "json: /note, less_than: 1", "json: /a~1b/2", "json: /total/x", "body_contains: Gift"}) {
    EXPECT_FALSE(holds(condition)) << condition;
  }
}

TEST(Match, GraphQlOperations) {
  constexpr std::string_view kMatch = "conditions: [{operation: B}]";
  EXPECT_TRUE(matches(kMatch, "http://a.test/", R"({"query": "query A {a} query B {b}", "operationName": "B"})"));
  EXPECT_TRUE(matches(kMatch, "http://a.test/",
                      R"([{"query": "query A {a}"}, 1, {"operationName": null, "query": "query B {b}"}])"));
  EXPECT_TRUE(matches(kMatch, "http://a.test/", "mutation B {b}"));
  EXPECT_TRUE(matches(kMatch, "http://a.test/?query=query%20B%7Bb%7D"));
  EXPECT_FALSE(matches(kMatch, "http://a.test/", R"({"query": "query B {b} query A {a}", "operationName": "A"})"));
  EXPECT_FALSE(matches(kMatch, "http://a.test/", R"({"query": "query BB {B}"})"));
}

TEST(Trigger, EachKind) {
  for (const auto& [when, expected] : {std::pair{"always", "xxxxxx"},
                                       {"{first: 2}", "xx...."},
                                       {"{after: 2}", "..xxxx"},
                                       {"{nth: 2}", ".x...."},
                                       {"{every: 2}", ".x.x.x"},
                                       {"{during: 1s..3s}", ".xx..."},
                                       {"{during: 2s}", "xx...."}}) {
    EXPECT_EQ(Engine({for_all(fmt::format("when: {}, fault: reset", when))}).pattern(6), expected) << when;
  }
}

TEST(Trigger, ChanceDependsOnTheSeedAndTheExperimentAlone) {
  const std::string experiment = for_all("probability: 20%, fault: reset");
  const std::string marks = Engine({experiment}, 7).pattern(5000);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(marks, 'x')), 1000, 100);
  EXPECT_EQ(Engine({for_all("probability: 0, fault: reset"), experiment}, 7).pattern(5000), marks);
  EXPECT_NE(Engine({experiment}, 8).pattern(5000), marks);
}

TEST(Plan, TheFirstToFireWinsAndAllCount) {
  Engine engine({"{match: {host: '*.test'}, when: {nth: 2}, fault: reset}, {match: {host: a.test}, fault: drop}",
                 for_all("fault: stale")});
  EXPECT_TRUE(engine.send().actor.value_or(Hit()).fault().is<Drop>());
  const Plan second = engine.send();
  EXPECT_TRUE(second.actor.value_or(Hit()).fault().is<Reset>());
  EXPECT_THAT(second.hits, testing::AllOf(testing::SizeIs(3), testing::Each(testing::Field(&Hit::number, 2U))));
}

TEST(Plan, OnlyADelayAndATrickleInOneScenarioCombine) {
  const std::string delay = for_all("fault: {delay: 1s..2s}");
  const Plan combined = Engine({for_all("fault: trickle") + ", " + for_all("fault: drop") + ", " + delay}).send();
  EXPECT_TRUE(combined.actor && combined.delay > 1s && combined.delay < 2s);
  EXPECT_FALSE(Engine({delay, for_all("fault: trickle")}).send().actor);
  EXPECT_FALSE(Engine({delay + ", " + for_all("fault: drop")}).send().actor);
}

}  // namespace
}  // namespace mishap::faults
