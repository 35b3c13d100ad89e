#include "control/service.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "proxy/client_session.hpp"
#include "proxy/recorder.hpp"
#include "traffic/record_subject.hpp"

namespace mishap::control {
namespace {

std::vector<std::unique_ptr<proxy::Worker>> make_workers(proxy::Shared& shared, size_t count) {
  std::vector<std::unique_ptr<proxy::Worker>> workers(count);
  for (auto& worker : workers) worker = std::make_unique<proxy::Worker>(shared);
  return workers;
}

bool passes(const traffic::Record& record, const TrafficFilter& filter) {
  if (filter.only_broken && record.scenario.empty()) return false;
  if (!filter.status.matches(record.response ? std::to_string(record.response->status) : "")) return false;
  traffic::RecordSubject subject(record);
  return filter.match.matches_head(subject) && filter.match.matches_body(subject);
}

}  // namespace

template <class Work>
void Service::on_every_thread(const Work& work) {
  for (const auto& worker : workers_) worker->call(work);
  control_->call(work);
}

Service::Service(proxy::Shared& shared, size_t workers, std::optional<std::filesystem::path> rules_file,
                 config::RulesFile given)
    : shared_(shared),
      workers_(make_workers(shared, workers)),
      control_(std::make_unique<proxy::Worker>(shared)),
      catalogue_(std::move(rules_file), std::move(given), shared.seed, shared.journal,
                 [this](const std::shared_ptr<const rules::Snapshot>& snapshot) {
                   on_every_thread([&](proxy::Context& context) { context.switch_to(snapshot); });
                 }) {
  shared.referee = &judge_;
}

void Service::start() {
  const auto accept_on = [this](const proxy::Listener& listener) {
    for (const auto& worker : workers_) {
      worker->accept_on(listener, [&listener](proxy::Context& context, Descriptor socket) {
        return proxy::serve_client(context, listener, std::move(socket));
      });
    }
  };
  for (proxy::Listener& listener : shared_.listeners) {
    if (listener.forward && listener.forward->tcp) {
      open_port({.address = listener.address, .endpoint = listener.forward->endpoint()}, std::move(listener.socket));
    } else {
      accept_on(listener);
    }
  }
  std::ranges::for_each(shared_.detour_listeners, accept_on);
}

uint64_t Service::open_port(proxy::TcpPort port, Descriptor listener) {
  const uint64_t number = ++ports_opened_;
  workers_[number % workers_.size()]->call([&](proxy::Context& context) {
    (context.tcp_ports[number] = proxy::serve_tcp_port(context, std::move(port), std::move(listener))).start();
  });
  return number;
}

void Service::close_port(uint64_t number) {
  workers_[number % workers_.size()]->call([&](proxy::Context& context) { context.tcp_ports.erase(number); });
}

void Service::stop() {
  // The control thread goes first, and while `control_` still points to it: it may be in the middle of a call.
  if (control_) control_->stop();
  workers_.clear();
}

traffic::Capture& Service::capture() {
  if (!shared_.capture) throw NotFound("traffic is captured by mishap serve, not by mishap run");
  return *shared_.capture;
}

traffic::Records Service::traffic(const TrafficFilter& filter) {
  std::map<uint64_t, std::shared_ptr<const traffic::Record>> by_number;
  on_every_thread([&](proxy::Context& context) {
    for (const async::Link* link = context.in_flight.next(); link != &context.in_flight; link = link->next()) {
      auto record = static_cast<const proxy::Recorder*>(link)->copy_so_far();
      by_number[record->number()] = record;
    }
  });
  // One that has finished in the meantime replaces its copy.
  uint64_t cursor = filter.only_in_flight ? UINT64_MAX : 0;
  for (const auto& record : capture().since(cursor)) by_number[record->number()] = record;
  traffic::Records found;
  for (auto entry = by_number.rbegin(); entry != by_number.rend() && found.size() < filter.limit; ++entry) {
    if (entry->first == filter.number.value_or(entry->first) && passes(*entry->second, filter))
      found.push_back(entry->second);
  }
  std::ranges::reverse(found);
  return found;
}

std::shared_ptr<const traffic::Record> Service::request(uint64_t number) {
  const traffic::Records found = traffic({.number = number});
  if (found.empty()) throw NotFound(fmt::format("there is no request {}, or it is no longer kept", number));
  return found.front();
}

config::Node Service::scenario_for(uint64_t request_number) {
  const auto record = request(request_number);
  traffic::RecordSubject subject(*record);
  const std::string_view path = http::path_of(record->request.target);
  Json match{{"url", fmt::format("{}://{}{}", record->origin.scheme(), record->origin.host_port(), path)},
             {"method", record->request.method}};
  std::string label = record->request.method + " " + shorten(path, 60);
  if (!subject.operations().empty()) {
    label = subject.operations().front();
    match["conditions"] = Json::array({Json{{"operation", label}}});
  }
  const Json experiment{{"match", match}, {"when", {{"first", 2}}}, {"fault", {{"http_status", 503}}}};
  const Json scenario{{"name", catalogue_.free_scenario_name("Fail " + printable(shorten(label, 80)))},
                      {"experiments", Json::array({experiment})}};
  return config::Node::parse(dump_json(scenario), "request");
}

proxy::OwnRequest Service::repeat_of(uint64_t request_number) {
  const auto record = request(request_number);
  if (!record->request_body.is_whole())
    throw Conflict(
        fmt::format("the body of request {} was not captured whole, so it cannot be repeated", request_number));
  return {.origin = record->origin, .head = record->request, .body = record->request_body.bytes, .app = record->app};
}

}  // namespace mishap::control
