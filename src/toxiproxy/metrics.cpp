#include "toxiproxy/metrics.hpp"

#include <sys/resource.h>

namespace mishap::toxiproxy {
namespace {

std::string label(std::string_view value) {
  std::string escaped;
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') escaped += '\\';
    escaped += c == '\n' ? 'n' : c;
  }
  return escaped;
}

}  // namespace

tcp::Relay::Meter Metrics::meter(std::string_view proxy, std::string_view listener, std::string_view upstream) {
  const std::string labels =
      fmt::format(R"(listener="{}",proxy="{}",upstream="{}")", label(listener), label(proxy), label(upstream));
  return [this, labels](faults::Direction direction, tcp::ByteCounts counts) {
    const std::scoped_lock lock(mutex_);
    tcp::ByteCounts& total = series_[fmt::format(R"(direction="{}",{})",
                                                 faults::kDirectionNames.at(static_cast<size_t>(direction)), labels)];
    total.received += counts.received;
    total.sent += counts.sent;
  };
}

std::string Metrics::text() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& [way, count] :
       {std::pair{"received", &tcp::ByteCounts::received}, std::pair{"sent", &tcp::ByteCounts::sent}}) {
    if (!series_.empty()) text += fmt::format("# TYPE toxiproxy_proxy_{}_bytes_total counter\n", way);
    for (const auto& [labels, counts] : series_)
      text += fmt::format("toxiproxy_proxy_{}_bytes_total{{{}}} {}\n", way, labels, counts.*count);
  }
  return text;
}

std::string process_metrics() {
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  return fmt::format(
      "# TYPE process_cpu_seconds_total counter\nprocess_cpu_seconds_total {}\n# TYPE process_max_fds "
      "gauge\nprocess_max_fds {}\n",
      static_cast<double>(std::clock()) / CLOCKS_PER_SEC, descriptors.rlim_cur);
}

}  // namespace mishap::toxiproxy
