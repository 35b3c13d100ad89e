#include "process/child.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

namespace mishap::process {
namespace {

constexpr std::array kRelayed{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

std::atomic<pid_t> running_child = 0;
/// Until this is set, the command cannot have had the terminal's signals for itself.
std::atomic<bool> shares_signals = false;

void end_group(int, siginfo_t*, void*) {
  const int saved = errno;
  if (running_child != 0) ::kill(-running_child, SIGKILL);
  errno = saved;
}

void relay(int signal, siginfo_t* info, void*) {
  // The terminal signals the whole process group, so the command has had Ctrl-C already.
  const bool from_keyboard = (signal == SIGINT || signal == SIGQUIT) && info->si_pid == 0 && info->si_code != SI_USER;
  const int saved = errno;
  if (running_child != 0 && !(from_keyboard && shares_signals)) ::kill(running_child, signal);
  errno = saved;
}

/// A handler, unlike SIG_IGN, is not inherited by the command. A signal that is ignored already stays so, as under
/// nohup.
void handle_unless_ignored(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  constexpr rlim_t kMacOsMost = 10240;
  limit.rlim_cur = std::max(limit.rlim_cur, limit.rlim_max == RLIM_INFINITY ? kMacOsMost : limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

Child::Child(Company company) : company_(company) {
  // Threads made later inherit the mask, which leaves these signals to this one.
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : kRelayed) sigaddset(&held, signal);
  ::pthread_sigmask(SIG_BLOCK, &held, &original_mask_);
  for (const int signal : kRelayed) handle_unless_ignored(signal, company == Company::Isolated ? end_group : relay);
  handle_unless_ignored(SIGPIPE, [](int, siginfo_t*, void*) {});
  std::ignore = std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, there is no exit status to wait for.
}

Result<Exit> Child::run(std::span<const std::string> command, const Environment& environment) {
  std::vector<std::string> arguments(command.begin(), command.end());
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment.variables()) variables.emplace_back(name).append("=").append(value);

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &original_mask_);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | (company_ == Company::Isolated ? POSIX_SPAWN_SETPGROUP : 0));
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, arguments[0].c_str(), nullptr, &attributes, pointers_to(arguments).data(),
                                   pointers_to(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  if (error == ENOEXEC) return fail("it is not a program; a script needs a first line such as #!/bin/sh");
  if (error == ENOENT && arguments[0].find_first_of(" =") != std::string::npos)
    return fail(errno_text(error) + "; for a line of shell, use sh -c '…'");
  if (error != 0) return fail(errno_text(error));

  raise_descriptor_limit();
  running_child = pid;
  ::pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
  shares_signals = true;
  // The child is reaped only after its id is withdrawn, so a late signal cannot reach a stranger with the same id.
  siginfo_t info{};
  while ((::waitid(P_ALL, 0, &info, WEXITED | WNOWAIT) == 0 || errno == EINTR) && info.si_pid != pid) {
    if (info.si_pid != 0) ::waitpid(std::exchange(info.si_pid, 0), nullptr, 0);  // An orphan that was adopted.
  }
  if (company_ == Company::Isolated) ::kill(-pid, SIGKILL);
  running_child = 0;
  ::waitpid(pid, nullptr, 0);
  return info.si_code == CLD_EXITED ? Exit{.status = info.si_status} : Exit{.status = -1, .signal = info.si_status};
}

}  // namespace mishap::process
