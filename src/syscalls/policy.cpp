#include "syscalls/policy.hpp"

namespace mishap::syscalls {

faults::Calls Policy::calls() const {
  faults::Calls all = 0;
  for (const faults::LiveExperiment* experiment : experiments) all |= experiment->definition().match.calls;
  return all;
}

void Policy::require(std::string_view mode,
                     const std::function<std::string(const faults::Experiment&)>& obstacle) const {
  std::vector<std::string> reasons;
  for (const faults::LiveExperiment* experiment : experiments) {
    if (const std::string why = obstacle(experiment->definition()); !why.empty())
      reasons.push_back(
          fmt::format("'{}' in {} ({})", experiment->definition().name, experiment->scenario().definition().name, why));
  }
  if (!reasons.empty()) throw SetupError(fmt::format("{} cannot carry out {}", mode, fmt::join(reasons, "; ")));
}

SparedFiles::SparedFiles(const std::filesystem::path& own_folder) {
  constexpr std::string_view kAlways = "*/ /proc/* /sys/* /dev/* /memfd:* */__pycache__/* */hsperfdata_*";
  constexpr std::string_view kLoaded =
      // The system.
      "/bin/* /sbin/* /lib* /usr/bin/* /usr/sbin/* /usr/lib* /usr/share/* /usr/local/bin/* /usr/local/lib* "
      "/usr/local/share/* /nix/store/* *.so *.so.* */openssl.cnf */zoneinfo/* /etc/ld.so* /etc/ssl/* /etc/pki/* "
      "/etc/localtime /etc/timezone /etc/locale* /etc/nsswitch.conf /etc/passwd /etc/group /etc/host* /etc/resolv.conf "
      "/run/systemd/resolve/* /etc/gai.conf /etc/services /etc/protocols /etc/selinux/* /etc/java* /etc/python* "
      "/etc/perl* "
      // Programs, and their runtimes wherever those are installed.
      "*.py *.pyc *.pth *._pth */lib/python* */pyvenv.cfg */pybuilddir.txt *.js *.mjs *.cjs *.ts *.node */package.json "
      "*/node_modules/* *.jar *.class *.jsa */lib/modules */lib/jvm* *.rb */gems/* *.php *.pl *.pm *.sh *.dll */bin/*";
  std::error_code ignored;
  for (const std::filesystem::path& folder : {own_folder, std::filesystem::canonical(own_folder, ignored)})
    globs_.emplace_back(folder / "*");
  for (const char* stream : {"/proc/self/fd/0", "/proc/self/fd/1", "/proc/self/fd/2"})
    globs_.emplace_back(std::filesystem::read_symlink(stream, ignored));
  for (const std::string_view pattern : split(kAlways, ' ')) globs_.emplace_back(std::string(pattern));
  always_ = globs_.size();
  for (const std::string_view pattern : split(kLoaded, ' ')) globs_.emplace_back(std::string(pattern));
}

}  // namespace mishap::syscalls
