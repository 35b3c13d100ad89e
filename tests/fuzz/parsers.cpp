#include "fuzz/parsers.hpp"

#include "config/rules_file.hpp"
#include "faults/url_pattern.hpp"
#include "http/events.hpp"
#include "http/graphql.hpp"
#include "http/redact.hpp"
#include "net/client_hello.hpp"
#include "net/name_server.hpp"
#include "traffic/recording.hpp"

namespace mishap::fuzz {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void url_pattern(std::string_view text) {
  if (const auto pattern = faults::UrlPattern::parse(text))
    pattern->matches(http::Origin{.host = "a.test", .port = 80});
  std::ignore = http::locate(text);
  require(http::fold_ids(http::fold_ids(text)) == http::fold_ids(text));
  http::redact(text);
}

void graphql(std::string_view text) {
  http::only_queries(text);
  http::operations_in_query(text);
  http::operations_in_json(JsonDocument(text).root());
}

/// However the bytes are split, the events end in the same places.
void events(std::string_view text) {
  for (const std::string_view type :
       {"text/event-stream", "application/x-ndjson", "application/vnd.amazon.eventstream", "application/grpc", ""}) {
    http::Response head = http::Response::with_status(type.empty() ? 101 : 200);
    head.headers.add(type.empty() ? "upgrade" : "content-type", type.empty() ? "websocket" : type);
    const auto count = [&](size_t step) {
      const auto scanner = http::EventScanner::for_response(head);
      size_t found = 0;
      for (std::string_view rest = text; !rest.empty();) {
        const std::optional<size_t> end = scanner->next_end(rest.substr(0, step));
        rest.remove_prefix(end.value_or(std::min(step, rest.size())));
        found += end ? 1 : 0;
      }
      return found;
    };
    require(count(1) == count(text.size()));
  }
}

void units(std::string_view text) {
  if (const auto range = parse_duration_range(text))
    require(range->low >= 0s && !format_duration_range(*range).empty());
  if (const auto size = parse_size(text)) format_size(*size);
  if (const auto fraction = parse_fraction(text)) require(*fraction >= 0 && *fraction <= 1);
  std::ignore = parse_rate(text);
}

/// What is saved opens again.
void scenario(std::string_view text) {
  const std::string saved = config::parse_scenario(text, "fuzz").source.to_yaml();
  try {
    config::parse_scenario(saved, "fuzz");
  } catch (const UsageError&) {
    require(false);
  }
}

void rules(std::string_view text) { config::RulesFile::parse(text, "fuzz"); }
void har(std::string_view text) { const traffic::Recording recording(text, "fuzz"); }

void packets(std::string_view bytes) {
  net::AddressBook book;
  net::answer_query(bytes, book);
  net::server_name_in(bytes);
}

}  // namespace

void parse(std::string_view input) {
  constexpr std::array kParsers{url_pattern, graphql, events, units, scenario, rules, har, packets};
  if (input.empty()) return;
  try {
    kParsers.at(static_cast<unsigned char>(input[0]) % kParsers.size())(input.substr(1));
  } catch (const UsageError&) {
    return;  // Refusing is fine.
  }
}

}  // namespace mishap::fuzz
