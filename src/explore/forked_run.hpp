#pragma once

#include "explore/trial.hpp"
#include "runner/run.hpp"

namespace mishap::explore {

/// One run of the command, in a copy of this process: a run owns its process's signals and children, and several go
/// side by side. The process must have only one thread.
class ForkedRun : Pinned {
 public:
  struct Order {
    runner::RunOptions options;
    /// Null for no faults.
    Json scenario;
    /// Narrows the calls that are listed.
    std::optional<std::string> url;
    std::optional<Duration> patience;
    /// Is called in the copy when the run is over, and may add to its report.
    std::function<void(const verdict::RunResult& result, Json& report)> also;
  };

  /// Throws SetupError.
  ForkedRun(const Order& order, const Environment& inherited);
  ~ForkedRun();

  /// Readable when there is something for advance() to do.
  std::array<int, 2> descriptors() const { return {report_.get(), output_.get()}; }
  /// Takes what has come, and ends a command that is out of time. Gives the report once the run is over.
  std::optional<RunReport> advance();

 private:
  RunReport finish();

  pid_t pid_ = 0;
  Descriptor report_;
  Descriptor output_;
  std::string report_text_;
  std::string output_text_;
  Clock::time_point deadline_;
  bool timed_out_ = false;
};

}  // namespace mishap::explore
