#include "process/browser.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "base/file.hpp"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): macOS has it in no header.

namespace mishap::process {

Result<void> open_in_browser(const std::string& link, const std::filesystem::path& stepping_stone,
                             const Environment& environment) {
  replace_file(stepping_stone,
               fmt::format("<!doctype html><meta http-equiv=\"refresh\" content=\"0; url={}\">\n", link), 0600);
#ifdef __APPLE__
  std::string program = "open";
#else
  std::string program = "xdg-open";
#endif
  if (!environment.get("BROWSER").empty()) program = environment.get("BROWSER");
  std::string file = std::filesystem::absolute(stepping_stone);
  const std::array<char*, 3> arguments{program.data(), file.data(), nullptr};

  // The browser gets none of the server's blocked signals, nor its Ctrl-C.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, program.c_str(), nullptr, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) return fail(fmt::format("cannot start {}: {}", program, errno_text(error)));
  std::thread([pid] { ::waitpid(pid, nullptr, 0); }).detach();
  return {};
}

}  // namespace mishap::process
