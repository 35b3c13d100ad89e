#include "faults/match.hpp"

#include <fmt/format.h>

namespace mishap::faults {

bool Match::is_from_app(Peer& peer) const {
  if (apps.empty()) return true;
  const AppNames names = peer.app_names();
  return names && std::ranges::any_of(*names, [&](const std::string& name) {
           return std::ranges::any_of(apps, [&](const Glob& app) { return app.matches(to_lower(name)); });
         });
}

bool Match::matches_head(Subject& subject) const {
  const http::Request& request = subject.request();
  if (!methods.empty() && !contains(methods, request.method)) return false;
  for (const UrlPattern& url : urls) {
    if (!url.matches(subject)) return false;
  }
  if (!hosts.empty() && std::ranges::none_of(hosts, [&](const UrlPattern& host) { return host.matches(subject); }))
    return false;
  if (path_test && !path_test(subject.path())) return false;
  if (methods.empty() && !takes_preflights && request.is_cors_preflight()) return false;
  for (const Condition& condition : conditions) {
    if (!condition.needs_body() && !condition.holds(subject)) return false;
  }
  return is_from_app(subject.peer());
}

bool Match::needs_body() const { return std::ranges::any_of(conditions, &Condition::needs_body); }

bool Match::matches_body(Subject& subject) const {
  return std::ranges::all_of(conditions, [&](const Condition& c) { return !c.needs_body() || c.holds(subject); });
}

bool Match::matches(const Endpoint& endpoint, Peer* peer) const {
  if (port_id != 0) return port_id == endpoint.port_id;
  return std::ranges::any_of(endpoint.names, [&](const http::Origin& name) { return could_match(name); }) &&
         (apps.empty() || (peer != nullptr && is_from_app(*peer)));
}

bool Match::could_match(const http::Origin& origin) const {
  const auto fits = [&](const UrlPattern& pattern) { return pattern.matches(origin); };
  return std::ranges::all_of(urls, fits) && (hosts.empty() || std::ranges::any_of(hosts, fits));
}

std::vector<Glob> Match::host_patterns() const {
  for (const UrlPattern& url : urls) {
    if (!url.host().matches_everything()) return {url.host()};
  }
  std::vector<Glob> patterns(std::max<size_t>(hosts.size(), 1));
  std::ranges::transform(hosts, patterns.begin(), &UrlPattern::host);
  return patterns;
}

std::string Match::describe() const {
  std::vector<std::string> words;
  if (layer == Layer::Connection) words.emplace_back("TCP");
  if (!methods.empty()) words.push_back(fmt::format("{}", fmt::join(methods, "|")));
  for (size_t call = 0; call < kCallNames.size(); ++call) {
    if ((calls & faults::calls(call)) != 0)
      words.push_back((words.empty() ? "" : "or ") + std::string(kCallNames.at(call)));
  }
  for (const Glob& file : files) words.push_back((&file == files.data() ? "" : "or ") + file.pattern());
  if (port_id != 0) words.emplace_back("through this proxy");
  if (!hosts.empty()) words.push_back(hosts.front().text());
  for (const UrlPattern& url : urls) {
    if (url.text() != "*" || (urls.size() == 1 && hosts.empty())) words.push_back(url.text());
  }
  for (const Glob& app : apps) words.push_back((&app == apps.data() ? "from " : "or ") + app.pattern());
  if (!conditions.empty()) words.push_back("with " + counted(conditions.size(), "condition"));
  return words.empty() ? "*" : fmt::format("{}", fmt::join(words, " "));
}

}  // namespace mishap::faults
