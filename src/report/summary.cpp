#include "report/summary.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>
#include <unordered_map>

#include "http/redact.hpp"
#include "report/findings_text.hpp"
#include "verdict/judgement_json.hpp"

namespace mishap::report {
namespace {

using faults::LiveExperiment;
using traffic::Event;
using verdict::ExitCode;
using verdict::RunResult;

constexpr size_t kMostLines = 5;
constexpr size_t kMostIdleExperiments = 40;

/// Anything that came from a request, a file or a command line goes through this.
std::string shown(std::string_view text, size_t limit = 120) { return printable(shorten(text, limit)); }

class Summary {
 public:
  Summary(const RunResult& result, const Style& style) : result_(result), style_(style) {
    for (const auto* events : {&result.observed.fired, &result.observed.let_through}) {
      for (const Event& event : *events) events_[&event.experiment->definition()].push_back(&event);
    }
  }

  std::string write(std::string_view repeat) {
    text_ = "\n";
    line("{}", style_.bold("=== mishap summary ==="));
    if (!result_.outcome.start_error) list_experiments();
    for (const auto* findings : {&result_.judgement.broken_expectations, &result_.judgement.findings}) {
      if (!findings->empty()) text_ += findings_text(verdict::to_json(*findings), style_);
    }
    list_problems();
    row("command", fmt::format("{} ({})", shown(shell_join(result_.command)), outcome()));
    if (result_.mode != "proxy") row("mode", result_.mode);
    row("traffic", traffic());
    row("seed", std::to_string(result_.seed));
    row("repeat", repeat);
    row("verdict", verdict_line(result_.exit_code(), explain_verdict(result_), style_));
    if (result_.exit_code() == ExitCode::NoFaultFired && result_.fired() == 0) advise();
    return std::move(text_);
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_.append(fmt::format(format, std::forward<Args>(args)...)) += '\n';
  }
  void row(std::string_view label, std::string_view value) {
    line("{} {}", style_.dim(fmt::format("{:<8}", label)), value);
  }
  void more(std::string_view value) { line("{:<8} {}", "", value); }

  void list_experiments() {
    size_t idle = 0;
    for (const auto& scenario : result_.scenarios) {
      line("{}", style_.bold(shown(scenario->definition().name)));
      // Of a failure's providers, those that were called are listed; or if none was, the first.
      std::set<size_t> listed;
      for (const LiveExperiment& experiment : scenario->experiments()) {
        if (experiment.totals().matched.load() > 0) listed.insert(experiment.definition().position);
      }
      for (const LiveExperiment& experiment : scenario->experiments()) {
        if (experiment.totals().matched.load() == 0 && !listed.insert(experiment.definition().position).second)
          continue;
        if (experiment.totals().matched.load() > 0 || ++idle <= kMostIdleExperiments) describe(experiment);
      }
    }
    if (idle > kMostIdleExperiments) line("  and {} more that matched nothing", idle - kMostIdleExperiments);
  }

  void describe(const LiveExperiment& experiment) {
    const faults::Experiment& definition = experiment.definition();
    const std::string fired = fmt::format("{} fired", experiment.totals().fired.load());
    line("  {} matched, {}: {} {}", experiment.totals().matched.load(),
         experiment.totals().fired.load() > 0 ? style_.yellow(fired) : fired, shown(definition.name),
         style_.dim(fmt::format("({}, on {})", definition.trigger.describe(),
                                shown(http::redact(definition.match.describe())))));
    // Like events are one line, in the order in which they first came.
    std::vector<std::pair<std::string, size_t>> lines;
    size_t others = 0;
    size_t fired_listed = 0;
    for (const Event* event : events_[&definition]) {
      fired_listed += event->fired ? 1 : 0;
      const std::string text = fmt::format("{}: {}", shown(event->request->describe()), shown(event->result()));
      const auto same = std::ranges::find(lines, text, &decltype(lines)::value_type::first);
      if (same != lines.end()) {
        ++same->second;
      } else if (lines.size() < kMostLines) {
        lines.emplace_back(text, 1);
      } else if (event->fired) {
        ++others;
      }
    }
    for (const auto& [text, count] : lines) line("    {:>3}x {}", count, text);
    others += experiment.totals().fired.load() - fired_listed;
    if (others > 0) line("         and {} more", others);
  }

  void list_problems() {
    size_t listed = 0;
    for (const auto& [problem, count] : result_.observed.problems) {
      if (++listed > kMostLines) break;
      row("problem", shown(problem, 400) + (count > 1 ? fmt::format(" ({} times)", count) : ""));
    }
    if (listed > kMostLines) more(fmt::format("and {} more", result_.observed.problems.size() - kMostLines));
    for (const std::string& note : result_.notes) row("note", shown(note, 400));
    for (const std::string& error : result_.errors) row("error", shown(error, 400));
  }

  std::string outcome() const {
    const verdict::CommandOutcome& outcome = result_.outcome;
    if (outcome.start_error) return "not started";
    const std::string ending = outcome.signal == 0 ? fmt::format("exit status {}", outcome.status)
                                                   : fmt::format("ended by signal {}", outcome.signal);
    return fmt::format("{} after {}", ending, format_duration(outcome.duration));
  }

  std::string traffic() const {
    uint64_t tunnels = 0;
    for (const auto& [host, count] : result_.observed.tunnels) tunnels += count;
    std::string text = counted(result_.observed.requests, "request");
    if (result_.observed.stand_in_replies > 0)
      text += fmt::format(" ({} answered by the offline stand-in)", result_.observed.stand_in_replies);
    if (result_.observed.replayed > 0) text += fmt::format(" ({} replayed)", result_.observed.replayed);
    return text + (tunnels > 0 ? ", " + counted(tunnels, "undecrypted tunnel") : "");
  }

  void advise() {
    switch (result_.silence()) {
      case RunResult::Silence::NothingArrived:
        row("why", "nothing reached the proxy");
        if (result_.captured) {
          row("try", "check that the command makes requests over TCP, to a port that something listens on");
          break;
        }
        row("try", "check that the command makes requests, and that its client follows HTTP_PROXY and HTTPS_PROXY.");
        more("Node before 24, aiohttp without trust_env, Go calling localhost and database drivers do not:");
        more("on Linux add --capture. Elsewhere add --base-url for an LLM's SDK, or");
        more("--forward 9000=https://the.origin and use http://127.0.0.1:9000");
        break;
      case RunResult::Silence::NoCallMatched:
        row("why", "no system call matched");
        row("try", "check the path, the destination and the app. 'read' and 'write' are about regular files, and");
        more("'recvmsg' and 'sendmsg' about TCP sockets. Without a 'path', the runtime's own files are spared");
        break;
      case RunResult::Silence::NothingMatched:
        row("why", "nothing matched");
        list_nearest();
        row("try",
            "compare these with the match. Hosts and paths match whole: localhost is not 127.0.0.1, and a prefix");
        more("needs a * at its end. If the URL fits, look at the method, the app and the conditions");
        break;
      case RunResult::Silence::NeverTriggered:
        advise_on_triggers();
        break;
    }
  }

  void list_nearest() {
    std::string_view label = "nearest";
    for (const traffic::RequestLine* request : result_.nearest_requests(kMostLines))
      row(std::exchange(label, ""), shown(request->describe()));
    label = "tunnels";
    size_t listed = 0;
    for (const auto& [host, count] : result_.observed.tunnels) {
      if (++listed <= 2 * kMostLines)
        row(std::exchange(label, ""), fmt::format("{} ({}, not decrypted)", shown(host), counted(count, "connection")));
    }
  }

  void advise_on_triggers() {
    if (std::ranges::any_of(result_.observed.let_through, &Event::chosen)) {
      row("why", "requests matched, but the fault had nothing to do; the lines above say why");
      row("try", "aim it at responses that it can change, or choose another fault");
    } else {
      row("why", "requests matched, but the trigger never fired");
      row("try", "--when always, or make more requests");
    }
  }

  const RunResult& result_;
  const Style& style_;
  std::unordered_map<const faults::Experiment*, std::vector<const Event*>> events_;
  std::string text_;
};

}  // namespace

std::string explain_verdict(const RunResult& result) {
  const std::string under = result.fired() == 0 ? "though no fault fired" : "under " + counted(result.fired(), "fault");
  const verdict::Judgement& judged = result.judgement;
  const std::string findings = counted(judged.findings.size(), "finding");
  if (result.outcome.start_error)
    return fmt::format("cannot start {}: {}", shown(result.command.front()), *result.outcome.start_error);
  if (!result.errors.empty()) return "mishap could not finish its job";
  if (result.outcome.status != 0) return "the command failed " + under;
  if (!judged.broken_expectations.empty())
    return "the command passed, but broke " + counted(judged.broken_expectations.size(), "expectation");
  if (result.exit_code() == ExitCode::CommandFailed) return "the command passed, but --strict counts its " + findings;
  if (result.exit_code() == ExitCode::NoFaultFired)
    return result.fired() == 0 ? "the command passed, but no fault fired"
                               : fmt::format("the command passed, but '{}' has an expect and never fired",
                                             shown(result.untested()->definition().name));
  return "the command passed " + (result.scenarios.empty() ? "and no experiment was loaded" : under) +
         (judged.findings.empty() ? "" : ", with " + findings);
}

std::string_view verdict_word(ExitCode code) {
  return code == ExitCode::Passed          ? "PASS"
         : code == ExitCode::CommandFailed ? "FAIL"
         : code == ExitCode::NoFaultFired  ? "UNTESTED"
                                           : "ERROR";
}

std::string verdict_line(ExitCode code, std::string_view reason, const Style& style) {
  const std::string_view word = verdict_word(code);
  return fmt::format("{} (exit {}): {}",
                     code == ExitCode::Passed         ? style.green(word)
                     : code == ExitCode::NoFaultFired ? style.yellow(word)
                                                      : style.red(word),
                     static_cast<int>(code), reason);
}

std::string summarize(const RunResult& result, std::string_view repeat, const Style& style) {
  return Summary(result, style).write(repeat);
}

}  // namespace mishap::report
