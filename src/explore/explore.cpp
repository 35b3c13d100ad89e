#include "explore/explore.hpp"

#include <poll.h>

#include <csignal>
#include <list>

#include "base/file.hpp"
#include "explore/forked_run.hpp"
#include "explore/outcome.hpp"
#include "explore/plan.hpp"
#include "http/redact.hpp"
#include "net/address.hpp"
#include "traffic/record_json.hpp"

namespace mishap::explore {
namespace {

/// Lets the common time limit of 30 s pass.
constexpr Duration kLeastPatience = 35s;
constexpr int kTickMs = 50;

volatile std::sig_atomic_t interrupted = 0;

Faults choose_faults(const std::vector<std::string>& wanted) {
  std::vector<std::string_view> names;
  Faults chosen;
  for (const Fault& fault : all_faults()) {
    names.push_back(fault.name);
    if (wanted.empty() || contains(wanted, fault.name)) chosen.push_back(&fault);
  }
  for (const std::string& name : wanted) {
    if (!contains(names, name)) throw UsageError("--faults: " + unknown_name("fault", name, names));
  }
  return chosen;
}

std::string file_name_for(const Trial& trial) {
  std::string name;
  for (const char c : to_lower(trial.name())) {
    if (is_letter(c) || is_digit(c) || !name.ends_with('-')) name += is_letter(c) || is_digit(c) ? c : '-';
  }
  name = name.substr(0, 80);
  return fmt::format("{}{}{:04x}.yaml", name, name.ends_with('-') ? "" : "-", mix(0, trial.name()) & 0xffff);
}

class Explorer {
 public:
  Explorer(const Options& options, const Environment& inherited)
      : options_(options),
        inherited_(inherited),
        faults_(choose_faults(options.faults)),
        order_{.options = options.run, .url = options.url} {
    order_.options.isolated = true;
    order_.options.capture = options.live ? runner::Capturing::WhereItWorks : runner::Capturing::Yes;
    order_.options.record = traffic::Capture::kWhole;
    if (options.live && !options.record) order_.options.record->response_body = 0;
  }

  Json run() {
    run_unfaulted();
    std::vector<Trial> trials = plan_singles(baseline_.calls, faults_);
    // Pairs follow from all the single faults, so at that depth each shard runs them all, and reports its own.
    if (options_.depth == 1) keep_own(trials);
    run_all(trials);
    if (options_.depth > 1) {
      std::vector<Trial> pairs = plan_pairs(baseline_.calls, trials, faults_);
      keep_own(trials);
      keep_own(pairs);
      run_all(pairs);
      std::ranges::move(pairs, std::back_inserter(trials));
    }
    return report(trials);
  }

 private:
  struct Job {
    Job(Trial* its_trial, const ForkedRun::Order& order, const Environment& inherited)
        : trial(its_trial), run(order, inherited) {}
    Trial* trial;
    ForkedRun run;
  };

  static void wait_for(const std::list<Job>& jobs) {
    std::vector<pollfd> watched;
    for (const Job& job : jobs) {
      for (const int fd : job.run.descriptors()) watched.push_back({.fd = fd, .events = POLLIN});
    }
    ::poll(watched.data(), watched.size(), kTickMs);
  }

  /// Writes --record, and puts in the report what later runs replay, which keeps its credentials and never leaves
  /// memory.
  void hand_over_traffic(const verdict::RunResult& result, Json& report) const {
    if (!result.errors.empty()) throw SetupError(result.errors.front());
    if (options_.record) traffic::write_har(*options_.record, result.records);
    traffic::Records replayed = options_.live ? traffic::Records() : result.records;
    const auto& given = options_.run.replay;
    std::erase_if(replayed, [&](const auto& record) {
      return net::is_loopback_host(record->origin.host) && !(given && given->has_origin(record->origin));
    });
    report["har"] = dump_json(traffic::to_har(replayed, traffic::Credentials::Kept));
  }

  void run_unfaulted() {
    tell("the command, with no fault");
    ForkedRun::Order order = order_;
    order.also = [this](const verdict::RunResult& result, Json& report) { hand_over_traffic(result, report); };
    std::list<Job> job;
    job.emplace_back(nullptr, order, inherited_);
    std::optional<RunReport> report;
    while (!(report = job.front().run.advance())) {
      if (interrupted != 0) throw SetupError("interrupted before the unfaulted run had ended");
      wait_for(job);
    }
    baseline_ = std::move(*report);
    ++runs_;
    if (baseline_.bad_usage) throw UsageError(baseline_.error);
    if (baseline_.cannot_capture)
      throw SetupError(baseline_.error +
                       ". Without it other hosts cannot be kept out of the later runs; --live lets them be contacted");
    if (baseline_.json.is_null()) throw SetupError(baseline_.error);
    if (baseline_.json["target_exit"] != 0) {
      write_all(STDERR_FILENO, "\n" + printable_lines(baseline_.output));
      throw SetupError("the command fails with no fault at all, so there is nothing to learn from breaking it");
    }
    order_.patience =
        options_.patience.value_or(kLeastPatience + 3 * Duration(baseline_.json["duration_ns"].get<int64_t>()));
    order_.options.record->response_body = 0;
    if (options_.live) return;
    // With --offline no other host was contacted, and the stand-in can answer what a recording could not.
    if (options_.run.network.offline) return;
    order_.options.replay =
        std::make_shared<traffic::Recording>(baseline_.json["har"].get_ref<const std::string&>(), "the first run");
    if (options_.run.replay) order_.options.replay->take_missing_from(*options_.run.replay);
    order_.options.network.sealed = true;
  }

  /// By name, since the order of calls may differ from machine to machine.
  void keep_own(std::vector<Trial>& trials) const {
    std::erase_if(trials,
                  [&](const Trial& trial) { return mix(0, trial.name()) % options_.shards != options_.shard - 1; });
  }

  bool is_spent() const {
    return runs_ >= options_.most_runs.value_or(UINT64_MAX) ||
           Clock::now() - start_ >= options_.most_time.value_or(Duration::max());
  }

  void tell(std::string current) {
    progress_.current = std::move(current);
    if (options_.on_progress) options_.on_progress(progress_);
  }

  void start(Trial& trial, std::list<Job>& jobs) {
    order_.scenario = Trial{.parts = trial.parts}.scenario(*order_.patience);
    jobs.emplace_back(&trial, order_, inherited_);
    ++runs_;
    tell(trial.name() + (trial.repeated ? ", again" : ""));
  }

  void run_all(std::vector<Trial>& trials) {
    progress_.planned += trials.size();
    std::list<Job> jobs;
    for (auto next = trials.begin(); interrupted == 0;) {
      while (jobs.size() < options_.jobs && next != trials.end() && !is_spent()) start(*next++, jobs);
      if (jobs.empty()) break;
      wait_for(jobs);
      for (auto job = jobs.begin(); job != jobs.end();) {
        std::optional<RunReport> report = job->run.advance();
        if (!report) {
          ++job;
          continue;
        }
        Trial& trial = *job->trial;
        job = jobs.erase(job);
        trial.take(std::move(*report)) ? start(trial, jobs) : settle(trial);
      }
    }
    for (const Job& job : jobs) {
      if (!job.trial->repeated) continue;
      job.trial->outcome = Trial::Outcome::Inconclusive;
      job.trial->why = "it looked bad, but was interrupted before a second run could confirm that";
      job.trial->findings = Json::array();
    }
  }

  void settle(Trial& trial) {
    ++progress_.done;
    if (!trial.is_broken() && trial.findings.empty()) return;
    ++progress_.weaknesses;
    const std::filesystem::path file = options_.out / file_name_for(trial);
    try {
      std::filesystem::create_directories(options_.out);
      write_file(file, config::Node::parse(dump_json(trial.scenario(*order_.patience)), "trial").to_yaml());
    } catch (const std::runtime_error& error) {
      notes_.insert(error.what());
      return;
    }
    std::vector<std::string> words{"mishap", "run", "--config", file};
    if (baseline_.json["captured"] == true) words.emplace_back("--capture");
    words.insert(words.end(), options_.run_flags.begin(), options_.run_flags.end());
    words.emplace_back("--");
    words.insert(words.end(), options_.run.command.begin(), options_.run.command.end());
    trial.repeat = shell_join(http::redact_command(words));
  }

  Json report(const std::vector<Trial>& trials) const {
    Json report{{"format", 1},
                {"target", baseline_.json["target"]},
                {"seed", options_.run.seed},
                {"strict", options_.run.strict},
                {"depth", options_.depth},
                {"shard", options_.shard},
                {"shards", options_.shards},
                {"duration_ns", Duration(Clock::now() - start_).count()},
                {"runs", runs_},
                {"interrupted", interrupted != 0},
                {"notes", notes_},
                {"calls", baseline_.json["calls"]}};
    for (const char* list : {"faults", "explored", "trials"}) report[list] = Json::array();
    for (const Json& problem : baseline_.json["problems"]) report["notes"].push_back(problem["message"]);
    for (const Fault* fault : faults_) report["faults"].push_back(fault->name);
    for (const Call& call : baseline_.calls) report["explored"].push_back(call.name);
    for (const Trial& trial : trials) report["trials"].push_back(trial.to_json());
    pass_verdict(report);
    return report;
  }

  const Options& options_;
  const Environment& inherited_;
  Faults faults_;
  ForkedRun::Order order_;
  RunReport baseline_;
  Clock::time_point start_ = Clock::now();
  uint64_t runs_ = 0;
  Progress progress_;
  std::set<std::string> notes_;
};

}  // namespace

Json explore(const Options& options, const Environment& inherited) {
  if (options.url) from_flag("--url", faults::UrlPattern::parse(*options.url));
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // SIGTERM is also how a run is ended, so it is heeded even if it was ignored.
    if (std::signal(signal, [](int) { interrupted = 1; }) == SIG_IGN && signal != SIGTERM)
      std::ignore = std::signal(signal, SIG_IGN);
  }
  return Explorer(options, inherited).run();
}

}  // namespace mishap::explore
