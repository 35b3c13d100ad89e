#pragma once

#include "control/service.hpp"
#include "toxiproxy/listen.hpp"
#include "toxiproxy/metrics.hpp"
#include "toxiproxy/toxic.hpp"

namespace mishap::toxiproxy {

/// Toxiproxy's proxies, as TCP ports of the service, with their toxics as its experiments. Bodies go in and come out as
/// JSON text; errors are thrown as a Refusal. One thread uses it.
class Proxies : Pinned {
 public:
  /// `metrics` must outlive the service's workers.
  Proxies(control::Service& service, Metrics& metrics, Reach reach)
      : service_(service), metrics_(metrics), reach_(reach) {}

  std::string list() const;
  std::string show(const std::string& name) { return find(name).to_json(); }
  std::string create(std::string_view body);
  std::string update(const std::string& name, std::string_view body);
  void remove(const std::string& name);
  /// Adds each proxy to `done` as it goes, since a failure leaves the earlier ones in place.
  void populate(std::string_view body, std::vector<std::string>& done);
  void reset();

  std::string list_toxics(const std::string& proxy) { return find(proxy).toxics_json(); }
  std::string show_toxic(const std::string& proxy, const std::string& name) {
    return find(proxy).find(name)->toxic.to_json();
  }
  std::string add_toxic(const std::string& proxy, std::string_view body);
  std::string update_toxic(const std::string& proxy, const std::string& name, std::string_view body);
  void remove_toxic(const std::string& proxy, const std::string& name);

  /// Brings the service up to date. Call it after any change, even one that failed halfway.
  void publish();

 private:
  struct Attached {
    Toxic toxic;
    /// Stays the same through updates.
    uint64_t lineage;
    /// Null for the type `scenario`.
    std::shared_ptr<faults::LiveScenario> live;
  };

  struct Proxy {
    std::string name;
    std::string listen;
    std::string upstream;
    uint64_t id = 0;
    /// The service's number for it, while it is enabled.
    std::optional<uint64_t> port;
    std::vector<Attached> toxics;
    std::vector<std::shared_ptr<faults::LiveScenario>> past;

    std::vector<Attached>::iterator find(const std::string& toxic);
    std::string toxics_json() const;
    std::string to_json() const;
  };

  Proxy& find(const std::string& name);
  Proxy read(const Fields& fields, std::string_view where);
  bool listens_at(const Proxy& proxy, const std::string& listen) const;
  void enable(Proxy& proxy);
  void disable(Proxy& proxy);
  Attached attach(const Proxy& proxy, Toxic toxic, uint64_t lineage);
  static void retire(Proxy& proxy, const Attached& attached);
  void switch_scenarios();

  control::Service& service_;
  Metrics& metrics_;
  Reach reach_;
  std::map<std::string, Proxy> proxies_;
  /// The scenarios that toxics keep on, as slugs.
  std::set<std::string> kept_on_;
  uint64_t serial_ = 0;
};

}  // namespace mishap::toxiproxy
