#include "config/fault_keys.hpp"

namespace mishap::config {
namespace {

using namespace faults;

Duration duration_of(const Node& node) { return node.check(parse_duration(node.text())); }
uint64_t size_of(const Node& node) { return node.check(parse_size(node.text())); }

double share_of(const Node& node) {
  const double share = node.check(parse_fraction(node.text()));
  if (share == 0) node.fail("a share of zero changes nothing");
  return share;
}

Action read_reset(const Keys& keys) {
  const Node* wait = keys.value("reset");
  return Reset{.wait = wait == nullptr ? 0s : duration_of(*wait)};
}

Action read_drop(const Keys& keys) {
  const Node& after = keys.require("drop", "4KiB");
  if (after.text().contains('%'))
    after.fail("a connection has no length to take a share of; write a size, such as 4KiB");
  return Drop{{.fraction = std::nullopt, .bytes = size_of(after)}};
}

Action read_bandwidth(const Keys& keys) {
  Trickle trickle;
  if (const Node* rate = keys.value("trickle")) trickle.bytes_per_second = rate->check(parse_rate(rate->text()));
  if (keys.flag("shared")) trickle.shared = std::make_shared<Pace>(trickle.bytes_per_second);
  return trickle;
}

Action read_pulled_cable(const Keys& keys) {
  const Node& after = keys.require("stall_after", "4KiB");
  if (const auto bytes = parse_size(after.text())) return Stall{.after = *bytes, .unit = Stall::Unit::Bytes};
  const auto time = parse_duration(after.text());
  if (!time) after.fail("on a connection this is a size or a time, such as 4KiB or 10s");
  return Stall{.after = static_cast<uint64_t>(time->count()), .unit = Stall::Unit::Nanoseconds};
}

Action read_slice(const Keys& keys) {
  Slice slice;
  if (const Node* sizes = keys.value("slice")) {
    const std::string_view text = sizes->text();
    const size_t dots = text.find("..");
    slice.least = sizes->check(parse_size(text.substr(0, dots)));
    slice.most = dots == std::string_view::npos ? slice.least : sizes->check(parse_size(text.substr(dots + 2)));
    if (slice.least == 0 || slice.most < slice.least)
      sizes->fail("a slice is at least 1B, and a range goes from less to more");
  }
  if (keys.has("gap")) slice.gap = duration_of(keys.require("gap", "1ms"));
  return slice;
}

Action read_slow_close(const Keys& keys) { return SlowClose{duration_of(keys.require("slow_close", "3s"))}; }
Action read_lifetime(const Keys& keys) { return Lifetime{duration_of(keys.require("lifetime", "30s"))}; }
Action read_loss(const Keys& keys) { return Loss{share_of(keys.require("loss", "1%"))}; }
Action read_deletion(const Keys& keys) { return DeleteData{.share = share_of(keys.require("delete_data", "1%"))}; }

template <ShutPort::How How>
Action read_shut(const Keys& keys) {
  return keys.flag(How == ShutPort::How::Refuse ? "refuse" : "connect_timeout") ? Action(ShutPort{How}) : Action();
}

}  // namespace

const std::vector<FaultKind>& connection_fault_kinds() {
  static const std::vector<FaultKind> kKinds{
      {.keys = {"timeout"}, .read = read_timeout},
      {.keys = {"reset"}, .read = read_reset},
      {.keys = {"drop"}, .read = read_drop},
      {.keys = {"trickle", "shared"}, .read = read_bandwidth},
      {.keys = {"stall_after"}, .read = read_pulled_cable},
      {.keys = {"slice", "gap"}, .read = read_slice},
      {.keys = {"slow_close"}, .read = read_slow_close},
      {.keys = {"lifetime"}, .read = read_lifetime},
      {.keys = {"loss"}, .read = read_loss},
      {.keys = {"delete_data"}, .read = read_deletion},
      {.keys = {"refuse"}, .read = read_shut<ShutPort::How::Refuse>},
      {.keys = {"connect_timeout"}, .read = read_shut<ShutPort::How::Ignore>},
      {.keys = {"tls"}, .read = read_bad_tls},
  };
  return kKinds;
}

void direct_connection_fault(const Keys& keys, Fault& fault) {
  if (fault.is<ShutPort>() && fault.delay) keys.node().fail("no connection opens, so there is nothing to delay");
  if (fault.is<Timeout>() && !fault.after_origin) fault.direction = Direction::Both;
  if (auto* reset = std::get_if<Reset>(&fault.action)) reset->on_data = fault.after_origin;
  if (!keys.has("direction")) return;
  const Node& direction = keys.require("direction", "upstream");
  if (fault.after_origin) direction.fail("'after_origin' is about the origin's answer, and takes no direction");
  const bool whole =
      fault.is<ShutPort>() || fault.is<BadTls>() || ((fault.is<Reset>() || fault.is<Lifetime>()) && !fault.delay);
  if (whole) direction.fail("this fault acts on the whole connection, and takes no direction");
  fault.direction = static_cast<Direction>(direction.one_of("direction", kDirectionNames));
}

}  // namespace mishap::config
