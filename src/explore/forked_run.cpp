#include "explore/forked_run.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include "base/file.hpp"
#include "http/redact.hpp"
#include "report/json_report.hpp"

namespace mishap::explore {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Call, name, match, requests, writes, grpc, has_body, gives_json, streams)

namespace {

constexpr size_t kOutputKept = 16 * kKiB;
constexpr size_t kLinesShown = 6;

/// False at the end.
bool read_some(const Descriptor& pipe, std::string& text) {
  std::array<char, 64 * kKiB> bytes;
  const ssize_t count = ::read(pipe.get(), bytes.data(), bytes.size());
  text.append(bytes.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
  return count != 0;
}

std::string last_lines(std::string_view text) {
  const std::string redacted = http::redact(text);
  const std::vector<std::string_view> lines = split(redacted, '\n');
  std::string shown;
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), kLinesShown)))
    shown += "> " + shorten(line, 200) + "\n";
  return shown;
}

nlohmann::json run_here(const ForkedRun::Order& order, const Environment& inherited) {
  try {
    config::RulesFile given;
    if (!order.scenario.is_null())
      given.scenarios.emplace_back(config::parse_scenario(dump_json(order.scenario), "trial")).enabled = true;
    const verdict::RunResult result = runner::run(order.options, std::move(given), inherited);
    if (result.outcome.start_error)
      return {{"error", fmt::format("cannot start {}: {}", result.command.front(), *result.outcome.start_error)}};
    Json report = report::json_report(result);
    report.update({{"misses", result.observed.misses},
                   {"captured", result.captured},
                   {"events", nullptr},
                   {"let_through", nullptr}});
    if (order.also) order.also(result, report);
    return {{"report", dump_json(report)}, {"calls", calls_in(result.records, order.url, order.options.replay.get())}};
  } catch (const UsageError& error) {
    return {{"error", error.what()}, {"usage", true}};
  } catch (const Unavailable& error) {
    return {{"error", error.what()}, {"unavailable", true}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

}  // namespace

ForkedRun::ForkedRun(const Order& order, const Environment& inherited)
    : deadline_(order.patience ? Clock::now() + *order.patience : Clock::time_point::max()) {
  auto [report, report_in] = Pipe();
  auto [output, output_in] = Pipe();
  for (const int end : {report.get(), output.get()}) ::fcntl(end, F_SETFL, O_NONBLOCK);
  pid_ = ::fork();
  if (pid_ < 0) throw SetupError("cannot start a process: " + errno_text(errno));
  if (pid_ == 0) {
    ::setsid();  // Away from the terminal: Ctrl-C is for the explorer, and a prompt would wait for ever.
    ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(output_in.get(), stream);
    write_all(report_in.get(),
              run_here(order, inherited).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    ::_exit(0);
  }
  report_ = std::move(report);
  output_ = std::move(output);
}

ForkedRun::~ForkedRun() {
  deadline_ = {};
  while (pid_ != 0 && !advance()) ::usleep(1000);
}

std::optional<RunReport> ForkedRun::advance() {
  if (output_ && !read_some(output_, output_text_)) output_ = Descriptor();
  if (output_text_.size() > 2 * kOutputKept)
    output_text_.erase(0, output_text_.find('\n', output_text_.size() - kOutputKept));
  if (!read_some(report_, report_text_)) return finish();
  // Again and again, since a signal that comes before the command has started is lost.
  if (Clock::now() > deadline_ && report_text_.empty()) {
    timed_out_ = true;
    ::kill(pid_, SIGTERM);
  }
  return std::nullopt;
}

RunReport ForkedRun::finish() {
  ::waitpid(std::exchange(pid_, 0), nullptr, 0);
  if (output_) read_some(output_, output_text_);
  RunReport report{.timed_out = timed_out_, .output = last_lines(output_text_)};
  const auto message = nlohmann::json::parse(report_text_, nullptr, /*allow_exceptions=*/false);
  if (!message.contains("report")) {
    report.error = message.contains("error") ? message["error"].get<std::string>() : "mishap's own process ended early";
    report.bad_usage = message.contains("usage");
    report.cannot_capture = message.contains("unavailable");
    return report;
  }
  report.json = *parse_json(message["report"].get_ref<const std::string&>());
  report.calls = message["calls"];
  return report;
}

}  // namespace mishap::explore
