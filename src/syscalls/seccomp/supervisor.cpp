#include "syscalls/seccomp/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>

#include <future>
#include <thread>

#include "syscalls/reader_thread.hpp"
#include "syscalls/seccomp/filter.hpp"
#include "syscalls/seccomp/injector.hpp"
#include "syscalls/seccomp/keeper.hpp"

namespace mishap::syscalls {
namespace {

/// A filter belongs to a thread and to what that thread starts. So one thread takes it and starts the command, and the
/// rest of mishap stays free.
class FilteredThread : Pinned {
 public:
  explicit FilteredThread(const std::vector<int>& numbers) {
    std::packaged_task<Descriptor()> install([&] { return install_filter(numbers); });
    std::future<Descriptor> installed = install.get_future();
    done_ = std::async(std::launch::async, [install = std::move(install), job = job_.get_future()]() mutable {
      install();
      if (const auto work = job.get()) work();
    });
    installed.wait();
    try {
      listener_ = installed.get();
    } catch (...) {
      run(nullptr);
      throw;
    }
  }
  ~FilteredThread() {
    listener_ = Descriptor();  // Or the thread's own last calls could wait for an answer.
    if (done_.valid()) run(nullptr);
  }

  int listener() const { return listener_.get(); }
  /// The thread ends with it.
  void run(std::function<void()> work) {
    job_.set_value(std::move(work));
    done_.get();
  }

 private:
  std::promise<std::function<void()>> job_;
  std::future<void> done_;
  Descriptor listener_;
};

constexpr Syscall kGetPeerName{.number = SYS_getpeername, .name = "getpeername", .calls = 0};

/// By number. Calls that nothing names are not trapped.
std::unordered_map<int, const Syscall*> calls_to_trap(const Policy& policy, bool detours) {
  std::unordered_map<int, const Syscall*> trapped;
  const faults::Calls wanted = policy.calls() | (detours ? faults::calls(faults::Call::Connect) : 0);
  for (const Syscall& syscall : all_syscalls()) {
    if ((syscall.calls & wanted) != 0) trapped[syscall.number] = &syscall;
  }
  if (detours) trapped[kGetPeerName.number] = &kGetPeerName;
  return trapped;
}

class Supervisor final : public process::Interceptor {
 public:
  Supervisor(Policy policy, std::optional<Detour> detour, bool can_copy)
      : trapped_(calls_to_trap(policy, detour.has_value())),
        filtered_(numbers()),
        policy_(std::move(policy)),
        detour_(std::move(detour)) {
    if (can_copy) copier_.emplace();
  }

  std::vector<std::string> run(const std::function<void()>& command) override {
    Keeper keeper(filtered_.listener());
    // Under Yama, a process may look only into its descendants, so orphans have to stay that.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    {
      Injector injector(policy_, detour_ ? &*detour_ : nullptr);
      const std::jthread answering = start_reader(filtered_.listener(), [&] { take_call(injector); });
      filtered_.run(command);
    }
    ::prctl(PR_SET_CHILD_SUBREAPER, 0);
    if (const auto pid = keeper.release())
      return {
          fmt::format("some of the command's processes are still running, now without faults; process {} stays to "
                      "answer for them until the last one exits",
                      *pid)};
    return {};
  }

 private:
  std::vector<int> numbers() const {
    std::vector<int> all;
    all.reserve(trapped_.size());
    for (const auto& [number, syscall] : trapped_) all.push_back(number);
    return all;
  }

  void take_call(Injector& injector) {
    seccomp_notif notice{};
    if (!receive_call(filtered_.listener(), notice)) return;
    injector.take(std::make_shared<TrappedCall>(filtered_.listener(), notice, *trapped_.at(notice.data.nr),
                                                copier_ ? &*copier_ : nullptr));
  }

  std::unordered_map<int, const Syscall*> trapped_;
  FilteredThread filtered_;
  Policy policy_;
  std::optional<Detour> detour_;
  std::optional<Copier> copier_;
};

}  // namespace

std::unique_ptr<process::Interceptor> supervise(Policy policy, std::optional<Detour> detour) {
  if (::process_vm_readv(::getpid(), nullptr, 0, nullptr, 0, 0) != 0)
    throw SetupError("process_vm_readv() failed: " + errno_text(errno) +
                     "; it needs CONFIG_CROSS_MEMORY_ATTACH, and a container profile that allows it");
  const Result<void> can_copy = Copier::probe();
  if (!can_copy && detour) throw SetupError(can_copy.error());
  policy.require("seccomp mode", [&](const faults::Experiment& experiment) {
    const bool needs_copy =
        experiment.faults.front().is<faults::Short>() ||
        (!experiment.match.hosts.empty() && experiment.match.calls != faults::calls(faults::Call::Connect));
    return needs_copy && !can_copy ? can_copy.error() : "";
  });
  return std::make_unique<Supervisor>(std::move(policy), std::move(detour), can_copy.has_value());
}

}  // namespace mishap::syscalls
