#include "toxiproxy/toxic.hpp"

#include "base/overloaded.hpp"

namespace mishap::toxiproxy {

struct Toxic::Type {
  std::string_view name;
  Attributes defaults;
  /// Refuses the values that would crash Toxiproxy.
  faults::Fault (*fault)(const Attributes& values);
};

namespace {

using namespace faults;
using Attributes = Toxic::Attributes;

/// Larger values cannot be told from this one, and sums of them would overflow.
constexpr int64_t kHuge = 1'000'000'000'000;

int64_t integer(const Attributes& values, size_t index) {
  return std::clamp(std::get<int64_t>(values.at(index).second), -kHuge, kHuge);
}
uint64_t amount(const Attributes& values, size_t index) {
  return static_cast<uint64_t>(std::max<int64_t>(integer(values, index), 0));
}
Duration milliseconds(const Attributes& values, size_t index) {
  return std::chrono::milliseconds(amount(values, index));
}
double share(const Attributes& values, size_t index) {
  return std::clamp(std::get<double>(values.at(index).second), 0.0, 1.0);
}

Fault latency(const Attributes& values) {
  if (std::get<int64_t>(values.at(1).second) > INT64_MAX / 2) bad_body("jitter is too large");
  const Duration middle = std::chrono::milliseconds(integer(values, 0));
  return {.delay = DurationRange{.low = middle - milliseconds(values, 1), .high = middle + milliseconds(values, 1)}};
}

Fault bandwidth(const Attributes& values) {
  if (integer(values, 0) < 0) bad_body("rate must not be negative");
  return {.action = Trickle{.bytes_per_second = amount(values, 0) * 1000}};
}

Fault slicer(const Attributes& values) {
  const uint64_t size = amount(values, 0);
  const uint64_t variation = amount(values, 1);
  if (size == 0 || variation > size) bad_body("average_size must be at least 1, and size_variation no larger");
  return {.action = Slice{.least = std::max<uint64_t>(size - variation, 1),
                          .most = size + variation,
                          .gap = std::chrono::microseconds(amount(values, 2))}};
}

const std::vector<Toxic::Type>& types() {
  constexpr int64_t kZero = 0;
  static const std::vector<Toxic::Type> kTypes{
      {"latency", {{"latency", kZero}, {"jitter", kZero}}, latency},
      {"bandwidth", {{"rate", kZero}}, bandwidth},
      {"slow_close",
       {{"delay", kZero}},
       [](const Attributes& values) { return Fault{.action = SlowClose{milliseconds(values, 0)}}; }},
      {"timeout",
       {{"timeout", kZero}},
       [](const Attributes& values) { return Fault{.action = Timeout{milliseconds(values, 0)}}; }},
      {"reset_peer",
       {{"timeout", kZero}},
       [](const Attributes& values) {
         return Fault{.action = Reset{.wait = milliseconds(values, 0), .on_data = true}};
       }},
      {"slicer", {{"average_size", kZero}, {"size_variation", kZero}, {"delay", kZero}}, slicer},
      {"limit_data",
       {{"bytes", kZero}},
       [](const Attributes& values) {
         return Fault{.action = Drop{{.fraction = std::nullopt, .bytes = amount(values, 0)}}};
       }},
      {"noop", {}, [](const Attributes&) { return Fault(); }},
      {"packet_loss",
       {{"loss_rate", 0.0}, {"correlation", 0.0}},
       [](const Attributes& values) {
         return Fault{.action = DeleteData{.share = share(values, 0), .correlation = share(values, 1)}};
       }},
      {"scenario", {{"name", std::string()}}, nullptr},
  };
  return kTypes;
}

}  // namespace

Toxic::Toxic(const Fields& fields)
    : name_(fields.text("name").value_or("")), stream_(fields.text("stream").value_or("downstream")) {
  const std::string type = fields.text("type").value_or("");
  if (!is_upstream() && !iequals(stream_, "downstream"))
    throw Refusal(400, "stream was invalid, can be either upstream or downstream");
  const auto known = std::ranges::find(types(), type, &Type::name);
  if (known == types().end()) throw Refusal(400, "invalid toxic type");
  type_ = &*known;
  attributes_ = type_->defaults;
  if (name_.empty()) name_ = type + "_" + stream_;
}

void Toxic::update(const Fields& fields) {
  toxicity_ = static_cast<float>(fields.number("toxicity").value_or(toxicity_));
  const Fields given = fields.object("attributes");
  for (auto& [key, value] : attributes_) {
    std::visit(Overloaded{[&](int64_t& old) { old = given.integer(key).value_or(old); },
                          [&](double& old) { old = given.number(key).value_or(old); },
                          [&](std::string& old) { old = given.text(key).value_or(old); }},
               value);
  }
  if (type_->fault != nullptr) {
    type_->fault(attributes_);
  } else if (toxicity_ < 1) {
    bad_body("a scenario is on or off, so its toxicity must be 1; give its experiments a probability");
  }
}

std::optional<std::string> Toxic::scenario() const {
  if (type_->fault != nullptr) return std::nullopt;
  return std::get<std::string>(attributes_.front().second);
}

faults::Experiment Toxic::experiment() const {
  Fault fault = type_->fault(attributes_);
  fault.direction = is_upstream() ? Direction::Upstream : Direction::Downstream;
  return {.name = printable(shorten(name_, 200)),
          .trigger = {.probability = std::clamp<double>(toxicity_, 0, 1)},
          .faults = {std::move(fault)}};
}

std::string Toxic::to_json() const {
  std::vector<std::string> members;
  for (const auto& [key, value] : attributes_) {
    const Overloaded spell{[](const std::string& text) { return json_quote(text); },
                           [](auto number) { return fmt::format("{}", number); }};
    members.push_back(fmt::format(R"("{}":{})", key, std::visit(spell, value)));
  }
  return fmt::format(R"({{"attributes":{{{}}},"name":{},"type":"{}","stream":"{}","toxicity":{}}})",
                     fmt::join(members, ","), json_quote(name_), type_->name, stream_, toxicity_);
}

}  // namespace mishap::toxiproxy
