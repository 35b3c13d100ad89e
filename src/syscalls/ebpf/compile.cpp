#include "syscalls/ebpf/compile.hpp"

namespace mishap::syscalls {
namespace {

static_assert(static_cast<int>(faults::Call::Open) == MishapOpen &&
              static_cast<int>(faults::Call::Rename) == MishapRename);

/// A process's own name is this long at most, and the kernel pads it with zeros.
constexpr size_t kLongestApp = 15;

std::string obstacle(const faults::Experiment& experiment) {
  if (experiment.faults.front().delay || !experiment.faults.front().is<faults::Errno>())
    return "a program in the kernel can only return an errno; use --mode seccomp";
  const auto is_plain = [](const Glob& glob) { return glob.is_literal() || glob.matches_everything(); };
  for (const faults::UrlPattern& place : experiment.match.hosts) {
    if (!is_plain(place.host()) || !is_plain(place.port()))
      return "a destination's host and port must each be exact, or *";
  }
  return "";
}

Pattern socket_pattern(int type, const std::optional<net::Address>& host, std::optional<uint16_t> port) {
  Pattern pattern(MishapSocketSize, kAnyByte);
  pattern.front() = type;
  if (host)
    std::ranges::transform(std::string(host->mapped().bytes()), pattern.begin() + 1,
                           [](unsigned char byte) { return byte; });
  if (port) {
    pattern[MishapSocketSize - 2] = *port >> 8;
    pattern[MishapSocketSize - 1] = *port & 0xff;
  }
  return pattern;
}

std::vector<std::optional<net::Address>> addresses_of(const Glob& host, const net::AddressBook& book) {
  if (host.matches_everything()) return {std::nullopt};
  const std::vector<net::Address> known = book.addresses_of(host.pattern());
  std::vector<std::optional<net::Address>> all(known.begin(), known.end());
  for (const http::Origin& name : faults::Endpoint({.host = host.pattern()}).names) {
    if (const auto address = net::Address::parse(name.host)) all.emplace_back(address);
    if (name.host == "localhost") all.insert(all.end(), {net::Address::parse("0.0.0.0"), net::Address::parse("::")});
  }
  return all;
}

std::vector<Pattern> socket_patterns(const faults::Match& match, const net::AddressBook& book) {
  if (match.hosts.empty()) return {socket_pattern(SOCK_STREAM, std::nullopt, std::nullopt)};
  std::vector<Pattern> patterns;
  for (const faults::UrlPattern& place : match.hosts) {
    const std::optional<uint16_t> port = parse_number<uint16_t>(place.port().pattern());
    for (const auto& address : addresses_of(place.host(), book)) {
      patterns.push_back(socket_pattern(SOCK_STREAM, address, port));
      if (port.value_or(kDnsPort) == kDnsPort) patterns.push_back(socket_pattern(SOCK_DGRAM, address, kDnsPort));
    }
  }
  return patterns;
}

std::vector<Pattern> patterns_of(std::span<const Glob> globs) {
  std::vector<Pattern> patterns;
  for (const Glob& glob : globs) patterns.push_back(pattern_of_glob(glob.pattern()));
  return patterns;
}

std::vector<Pattern> app_patterns(std::span<const Glob> apps) {
  std::vector<Pattern> patterns;
  for (const Glob& app : apps) {
    Pattern& pattern = patterns.emplace_back(
        pattern_of_glob(app.pattern().substr(0, app.is_literal() ? kLongestApp : std::string::npos)));
    pattern.insert(pattern.end(), {0, kAnyRun});
  }
  return patterns;
}

}  // namespace

CompiledPolicy::CompiledPolicy(const Policy& policy) {
  policy.require("eBPF mode", obstacle);
  if (policy.experiments.size() > MishapMostRules)
    throw SetupError(fmt::format("eBPF mode takes at most {} syscall experiments", int{MishapMostRules}));
  // By the number of patterns that are spared. These automata are the large ones, so experiments share them.
  std::map<size_t, unsigned> unspared;
  const Pattern api = socket_pattern(SOCK_STREAM, net::Address::loopback(AF_INET, 0), policy.spared_port);
  for (const faults::LiveExperiment* live : policy.experiments) {
    const faults::Experiment& experiment = live->definition();
    const faults::Match& match = experiment.match;
    const std::span<const Glob> spared = policy.spared_files.from(match);
    if (match.files.empty() && !unspared.contains(spared.size()))
      unspared[spared.size()] = automata.add({{kAnyRun}}, patterns_of(spared));
    rules.push_back(
        {.schedule = experiment.trigger.schedule(),
         .sequence = live->sequence(faults::LiveExperiment::Draw::Chance),
         .switched_on = static_cast<MishapNumber>(Duration(live->scenario().switched_on().time_since_epoch()).count()),
         .calls = match.calls,
         .error = static_cast<unsigned>(std::get<faults::Errno>(experiment.faults.front().action).code),
         .file = match.files.empty() ? unspared.at(spared.size()) : automata.add(patterns_of(match.files), {}),
         .socket = automata.add(socket_patterns(match, policy.addresses), {api}),
         .app = match.apps.empty() ? unsigned{MishapAccept}
                                   : automata.add(app_patterns(match.apps), {}, /*ignore_case=*/true)});
  }
}

}  // namespace mishap::syscalls
