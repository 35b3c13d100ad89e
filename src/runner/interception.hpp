#pragma once

#include "control/service.hpp"
#include "process/interceptor.hpp"
#include "runner/mode.hpp"

namespace mishap::runner {

/// What stands between a command and the kernel: whatever carries out its syscall faults, and --capture.
class Interception : Pinned {
 public:
  struct Options {
    Mode mode = Mode::Auto;
    Capturing capture = Capturing::No;
    /// Names resolve without DNS.
    bool offline = false;
    /// Holds files that the command needs from mishap.
    std::filesystem::path own_folder;
  };

  /// Make it before the service starts. Throws a SetupError with the reason if something that is needed is unavailable.
  Interception(const Options& options, control::Service& service);

  /// Gives notes for the user.
  std::vector<std::string> run(const std::function<void()>& command);

  /// "proxy", "seccomp", "ebpf (kprobes)".
  const std::string& mode() const { return mode_; }
  bool captures() const { return captures_; }
  /// Why it does not capture, where it was to try.
  const std::string& capture_obstacle() const { return capture_obstacle_; }

 private:
  void set_up(const Options& options, control::Service& service);

  std::unique_ptr<process::Interceptor> interceptor_;
  std::string mode_ = "proxy";
  bool captures_ = false;
  std::string capture_obstacle_;
};

}  // namespace mishap::runner
