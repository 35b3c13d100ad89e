#include "faults/fault.hpp"

#include <fmt/format.h>

#include "base/overloaded.hpp"
#include "http/grpc.hpp"

namespace mishap::faults {

std::string describe(const Action& action) {
  using Text = std::string;
  return std::visit(
      Overloaded{
          [](std::monostate) { return Text(); },
          [](const Respond& respond) { return std::to_string(respond.response.head.status); },
          [](const Compose& compose) { return Text(compose.composer->name()); },
          [](const SlowStart& slow) { return "body after " + format_duration(slow.wait); },
          [](const GrpcError& error) { return fmt::format("gRPC {}", http::kGrpcStatusNames.at(error.code)); },
          [](const Timeout& timeout) { return "time out after " + format_duration(timeout.wait); },
          [](const Reset& reset) { return reset.wait == 0s ? "reset" : "reset after " + format_duration(reset.wait); },
          [](const Drop& drop) { return "drop at " + drop.after.describe(); },
          [](const Trickle& trickle) { return fmt::format("trickle at {}/s", format_size(trickle.bytes_per_second)); },
          [](const Truncate& truncate) { return "truncate to " + truncate.to.describe(); },
          [](const Errno& error) { return Text(error.name); },
          [](const Short& cut) { return "shorten to " + cut.to.describe(); },
          [](const Stale&) { return Text("stale"); },
          [](const Cutoff& cutoff) { return "cut after " + counted(cutoff.events, "event"); },
          [](const Stall& stall) {
            if (stall.unit == Stall::Unit::Nanoseconds) return "stall after " + format_duration(Duration(stall.after));
            return "stall after " +
                   (stall.unit == Stall::Unit::Events ? counted(stall.after, "event") : format_size(stall.after));
          },
          [](const Patch&) { return Text("patch the response"); },
          [](const SlowClose& slow) { return "close " + format_duration(slow.wait) + " late"; },
          [](const Lifetime& lifetime) { return "close after " + format_duration(lifetime.length); },
          [](const Slice& slice) { return "slices of up to " + format_size(slice.most); },
          [](const Loss& loss) { return format_percent(loss.share) + " packet loss"; },
          [](const DeleteData& deletion) { return "delete " + format_percent(deletion.share) + " of the data"; },
          [](const ShutPort& shut) { return Text(shut.how == ShutPort::How::Refuse ? "refuse" : "connect timeout"); },
          [](const BadTls& bad) {
            return fmt::format("TLS: {}", BadTls::kKindNames.at(static_cast<size_t>(bad.kind)));
          },
      },
      action);
}

uint64_t Portion::of(uint64_t total) const {
  if (!fraction) return std::min(bytes, total);
  // The nudge keeps 29% of 100 from rounding down to 28. A share never takes the whole.
  const auto share = static_cast<uint64_t>((*fraction * static_cast<double>(total)) + 1e-6);
  return std::min(share, std::max<uint64_t>(total, 1) - 1);
}

std::string Portion::describe() const { return fraction ? format_percent(*fraction) : format_size(bytes); }

std::string Fault::describe() const {
  std::string rest = faults::describe(action) + (after_origin ? " after the origin" : "");
  if (!delay) return rest;
  return "delay " + format_duration_range(*delay) + (rest.empty() ? "" : ", then " + rest);
}

}  // namespace mishap::faults
