#include "rules/rewrite.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "faults/written_response.hpp"

namespace mishap::rules {
namespace {

/// Parameters that are not named keep their spelling and order.
std::string edit_query(std::string_view query, const Rewrite& rewrite) {
  std::vector<std::string> kept;
  while (!query.empty()) {
    const std::string_view written = take_until(query, '&');
    const auto parsed = http::parse_query(written);
    const std::string name = parsed.empty() ? "" : parsed.front().name;
    const bool replaced = std::ranges::find(rewrite.set_query, name, &http::Parameter::name) != rewrite.set_query.end();
    if (!replaced && !contains(rewrite.remove_query, name)) kept.emplace_back(written);
  }
  for (const auto& [name, value] : rewrite.set_query)
    kept.push_back(http::percent_encode(name) + "=" + http::percent_encode(value));
  return kept.empty() ? "" : fmt::format("?{}", fmt::join(kept, "&"));
}

}  // namespace

Result<Replacement> Replacement::make(const std::string& find, std::string with, bool regex) {
  if (find.empty()) return fail("there is nothing to find");
  RE2::Options options(RE2::Quiet);
  options.set_literal(!regex);
  if (!regex) RE2::GlobalReplace(&with, R"(\\)", R"(\\\\)");
  Replacement made;
  made.find_ = std::make_shared<const RE2>(find, options);
  std::string error = made.find_->error();
  if (!made.find_->ok() || !made.find_->CheckRewriteString(with, &error))
    return fail("not a valid RE2 replacement: " + error);
  made.with_ = std::move(with);
  return made;
}

void Replacement::apply(std::string& text) const { RE2::GlobalReplace(&text, *find_, with_); }

void MessageEdit::apply(http::Headers& headers) const {
  for (const std::string& name : remove_headers) headers.erase(name);
  faults::override_headers(set_headers, headers);
}

Result<void> Rewrite::apply(http::Request& head, http::Origin& origin) const {
  if (!replace_url.empty()) {
    std::string url = origin.url() + head.target;
    for (const Replacement& replacement : replace_url) replacement.apply(url);
    const auto located = http::locate(url);
    if (!located) return fail(located.error());
    if (located->origin.url() != origin.url()) {
      origin = located->origin;
      head.headers.set("Host", origin.authority());
    }
    head.target = located->target;
  }
  if (!set_query.empty() || !remove_query.empty())
    head.target = std::string(http::path_of(head.target)) + edit_query(http::query_of(head.target), *this);
  request.apply(head.headers);
  return {};
}

void Rewrite::apply(http::Response& head) const {
  if (status && !head.switches_protocols()) {
    if (!http::may_have_body("GET", head.status)) head.set_body_size(0);
    if (!http::may_have_body("GET", *status)) {
      head.headers.erase("content-length");
      head.headers.erase("transfer-encoding");
    }
    head.status = *status;
    head.reason = http::reason_phrase(*status);
  }
  response.apply(head.headers);
}

}  // namespace mishap::rules
