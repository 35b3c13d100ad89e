#include "syscalls/ebpf/enforcer.hpp"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/stat.h>

#include <thread>

#include "base/environment.hpp"
#include "syscalls/ebpf/compile.hpp"
#include "syscalls/ebpf/requirements.hpp"
#include "syscalls/reader_thread.hpp"
#include "syscalls/table.hpp"
#include "traffic/firing.hpp"

namespace mishap::syscalls {
namespace {

using faults::Call;
using faults::calls;

constexpr unsigned char kObjectV2[] = {
#include "faults_bpf_v2.inc"
};
constexpr unsigned char kObjectV3[] = {
#include "faults_bpf_v3.inc"
};

bpf_object* open_object() {
  using Bytes = std::span<const unsigned char>;
  const Bytes bytes = has_fetching_atomics() ? Bytes(kObjectV3) : Bytes(kObjectV2);
  return bpf_object__open_mem(bytes.data(), bytes.size(), nullptr);
}

constexpr std::string_view kKprobe = "probe_syscall";

/// The programs on the security hooks, and what each sees.
constexpr auto kHooks = std::to_array<std::pair<std::string_view, faults::Calls>>({
    {"hook_socket_read", calls(Call::SocketRead)},
    {"hook_socket_write", calls(Call::SocketWrite)},
    {"hook_connect", calls(Call::Connect)},
    {"hook_accept", calls(Call::Accept)},
    {"hook_socket", calls(Call::Socket)},
    {"hook_open", calls(Call::Open)},
    {"hook_file_transfer", calls(Call::FileRead, Call::FileWrite)},
    {"hook_rename", calls(Call::Rename)},
});

void check(bool succeeded, std::string_view what) {
  if (!succeeded) throw SetupError(fmt::format("the kernel refused to {}: {}", what, errno_text(errno)));
}

std::string subject_of(const MishapEvent& event) {
  const std::string_view bytes(std::data(event.subject), std::min<size_t>(event.size, MishapEventText));
  if ((calls(event.call) & faults::kWithDestination) == 0) return std::string(bytes);
  sockaddr_in6 address{.sin6_family = AF_INET6};
  bytes.copy(reinterpret_cast<char*>(&address.sin6_addr), sizeof address.sin6_addr, 1);
  bytes.copy(reinterpret_cast<char*>(&address.sin6_port), sizeof address.sin6_port, 1 + sizeof address.sin6_addr);
  return net::Address(reinterpret_cast<const sockaddr*>(&address), sizeof address).unmapped().to_string();
}

class Programs final : public process::Interceptor {
 public:
  Programs(Policy policy, const CompiledPolicy& compiled, bool kprobes)
      : policy_(std::move(policy)), object_(open_object()) {
    check(object_ != nullptr, "open the programs");
    bpf_program* program = nullptr;
    bpf_object__for_each_program(program, object_.get())
        bpf_program__set_autoload(program, is_needed(bpf_program__name(program), kprobes));
    bpf_map__set_max_entries(bpf_object__find_map_by_name(object_.get(), "states"),
                             static_cast<uint32_t>(compiled.automata.states().size()));
    check(bpf_object__load(object_.get()) == 0, "load the programs");
    for (uint32_t i = 0; i < compiled.rules.size(); ++i) set("rules", i, compiled.rules[i]);
    for (uint32_t i = 0; i < compiled.automata.states().size(); ++i) set("states", i, compiled.automata.states()[i]);
    bpf_object__for_each_program(program, object_.get()) {
      if (bpf_program__autoload(program))
        bpf_program__name(program) == kKprobe ? attach_kprobes(program) : keep(bpf_program__attach(program));
    }
  }

  std::vector<std::string> run(const std::function<void()>& command) override {
    {
      const Handle<ring_buffer, ring_buffer__free> ring(ring_buffer__new(map("events"), log, this, nullptr));
      check(ring != nullptr, "share its events");
      const std::jthread logging = start_reader(map("events"), [&] { ring_buffer__consume(ring.get()); });
      struct stat space{};
      ::stat("/proc/self/ns/pid", &space);
      set("starter", 0,
          MishapStarter{
              .device = space.st_dev, .inode = space.st_ino, .thread = static_cast<MishapNumber>(::gettid())});
      command();
      links_.clear();
    }
    for (uint32_t i = 0; i < policy_.experiments.size(); ++i) {
      MishapRule rule{};
      bpf_map_lookup_elem(map("rules"), &i, &rule);
      // The counts come from the kernel's, since the log may have dropped events.
      policy_.experiments[i]->count_match(rule.matched);
      const uint64_t unlogged = rule.fired - policy_.experiments[i]->fired();
      policy_.experiments[i]->count_fired(unlogged);
      policy_.journal.count_dropped(unlogged);
    }
    return {};
  }

 private:
  bool is_needed(std::string_view name, bool kprobes) const {
    const auto* hook = std::ranges::find(kHooks, name, &decltype(kHooks)::value_type::first);
    if (hook != kHooks.end()) return !kprobes && (hook->second & policy_.calls()) != 0;
    return name != kKprobe || kprobes;
  }

  int map(const char* name) const { return bpf_object__find_map_fd_by_name(object_.get(), name); }

  template <class Value>
  void set(const char* name, uint32_t key, const Value& value) {
    check(bpf_map_update_elem(map(name), &key, &value, BPF_ANY) == 0, "take the policy");
  }

  void keep(bpf_link* link) {
    check(link != nullptr, "attach a program");
    links_.emplace_back(link);
  }

  void attach_kprobes(bpf_program* program) {
    if (!kprobes_keep_their_results()) throw SetupError("the kernel would ignore what a kprobe returns");
    for (const Syscall& syscall : all_syscalls()) {
      if ((syscall.calls & policy_.calls()) == 0) continue;
      set("syscalls", static_cast<uint32_t>(syscall.number),
          MishapSyscall{
              .calls = syscall.calls, .descriptor = syscall.descriptor, .path = syscall.path, .flags = syscall.flags});
      const std::string symbol = fmt::format("__x64_sys_{}{}", syscall.name, syscall.name == "sendfile" ? "64" : "");
      keep(bpf_program__attach_kprobe(program, /*retprobe=*/false, symbol.c_str()));
    }
  }

  static int log(void* self, void* data, size_t) {
    const Policy& policy = static_cast<Programs*>(self)->policy_;
    const auto& event = *static_cast<const MishapEvent*>(data);
    const faults::Hit hit{.experiment = policy.experiments.at(event.rule),
                          .number = event.number,
                          .verdict = faults::Hit::Verdict::Chosen};
    traffic::Firing(policy.journal, hit,
                    std::make_shared<traffic::RequestLine>(event.pid, static_cast<Call>(event.call), subject_of(event)),
                    nullptr)
        .fire();
    return 0;
  }

  Policy policy_;
  Handle<bpf_object, bpf_object__close> object_;
  std::vector<Handle<bpf_link, bpf_link__destroy>> links_;
};

}  // namespace

Enforcer enforce(Policy policy) {
  const CompiledPolicy compiled(policy);
  if (const Result<void> met = meets_ebpf_requirements(); !met) throw SetupError(met.error());
  if (Environment::inherited().get("MISHAP_EBPF_LOG").empty()) libbpf_set_print(nullptr);
  try {
    return {.interceptor = std::make_unique<Programs>(policy, compiled, /*kprobes=*/true), .hooks = "kprobes"};
  } catch (const SetupError&) {
    // Most kernels are built without CONFIG_BPF_KPROBE_OVERRIDE.
    policy.require("eBPF mode", [](const faults::Experiment& experiment) {
      return (experiment.match.calls & calls(Call::Fsync)) != 0
                 ? "fsync has no security hook, so it needs CONFIG_BPF_KPROBE_OVERRIDE and CONFIG_DYNAMIC_FTRACE"
                 : "";
    });
  }
  try {
    return {.interceptor = std::make_unique<Programs>(policy, compiled, /*kprobes=*/false), .hooks = "security hooks"};
  } catch (const SetupError& error) {
    if (std::string_view(error.what()).ends_with(errno_text(EPERM)))
      throw SetupError(fmt::format("{}; a container's profile, a user namespace or kernel lockdown forbids eBPF here",
                                   error.what()));
    throw SetupError(fmt::format(
        "{}; it needs CONFIG_DYNAMIC_FTRACE, with CONFIG_BPF_KPROBE_OVERRIDE or with CONFIG_SECURITY_NETWORK "
        "and CONFIG_SECURITY_PATH. MISHAP_EBPF_LOG=1 shows more",
        error.what()));
  }
}

}  // namespace mishap::syscalls
