#include "syscalls/seccomp/injector.hpp"

#include <sys/syscall.h>

#include "syscalls/seccomp/short_transfer.hpp"

namespace mishap::syscalls {
namespace {

using faults::Call;

/// A caller that is held cannot handle a signal, so a read waits for something to shorten only this long.
constexpr Duration kDataPatience = 1s;

bool any_matches(std::span<const Glob> globs, std::string_view path) {
  return std::ranges::any_of(globs, [&](const Glob& glob) { return glob.matches(path); });
}

Task<> readable(int socket) {
  async::Signal ready;
  async::Watch watch(async::Watch::For::Reading, socket, [&](bool) { ready.notify(); });
  watch.enable();
  co_await ready.wait();
}

/// An error alone would be a lie: the connection would live on, and a second try would get the data.
void end_connection(TrappedCall& call, int error) {
  const bool transfers = call.kind() == Call::SocketRead || call.kind() == Call::SocketWrite;
  if (!transfers || call.is_datagram() || !contains(std::array{ECONNRESET, ECONNABORTED, EPIPE, ETIMEDOUT}, error))
    return;
  const sockaddr nowhere{.sa_family = AF_UNSPEC};
  std::ignore = ::connect(call.descriptor(), &nowhere, sizeof nowhere);
}

}  // namespace

Injector::~Injector() {
  if (!holder_.joinable()) return;
  mailbox_->post([] { async::Loop::current().stop(); });
  holder_.join();
}

std::optional<net::Address> Injector::destination_of(TrappedCall& call) const {
  if (!call.destination()) return std::nullopt;
  const auto meant =
      detour_ != nullptr ? detour_->meant_for(call.descriptor(), *call.destination(), policy_.addresses) : std::nullopt;
  return meant.value_or(*call.destination()).unmapped().reachable();
}

bool Injector::matches(const faults::Match& match, TrappedCall& call, Call kind) const {
  if ((match.calls & faults::calls(kind)) == 0) return false;
  if ((faults::kWithPath & faults::calls(kind)) != 0) {
    if (call.path().empty() || (match.files.empty() ? any_matches(policy_.spared_files.from(match), call.path())
                                                    : !any_matches(match.files, call.path())))
      return false;
  } else if (kind != Call::Socket) {
    const std::optional<net::Address> to = destination_of(call);
    if (to && to->port() == policy_.spared_port && to->is_loopback()) return false;
    if (match.hosts.empty()) return !call.is_datagram() && match.is_from_app(call);
    if (!to || (call.is_datagram() && to->port() != kDnsPort)) return false;
    return match.matches(faults::Endpoint(policy_.addresses.names_of(*to), to->host(), to->port()), &call);
  }
  return match.is_from_app(call);
}

std::shared_ptr<Injector::Sentence> Injector::decide(const std::shared_ptr<TrappedCall>& call, Call kind) {
  candidates_.clear();
  for (faults::LiveExperiment* experiment : policy_.experiments) {
    if (matches(experiment->definition().match, *call, kind)) candidates_.push_back(experiment);
  }
  if (candidates_.empty()) return nullptr;
  const faults::Plan plan = faults::decide(candidates_, Clock::now());
  std::shared_ptr<Sentence> sentence;
  for (const faults::Hit& hit : plan.hits) {
    if (!is_worth_logging(policy_.journal, hit)) continue;
    const auto to = (faults::kWithDestination & faults::calls(kind)) != 0 ? destination_of(*call) : std::nullopt;
    auto line = std::make_shared<traffic::RequestLine>(call->pid(), kind,
                                                       to ? to->to_string()
                                                       : (faults::kWithPath & faults::calls(kind)) != 0 ? call->path()
                                                                                                        : "");
    if (hit.verdict != faults::Hit::Verdict::Chosen) {
      log_passed_over(policy_.journal, hit, std::move(line));
      continue;
    }
    sentence = std::make_shared<Sentence>(call, &hit.fault(), plan.delay);
    sentence->firing.emplace(policy_.journal, hit, std::move(line), nullptr);
    if (plan.delayer) sentence->firing->begin_delay(plan.delay);
  }
  return sentence;
}

void Injector::take(std::shared_ptr<TrappedCall> call) {
  const std::optional<Call> kind = (call->syscall().calls & policy_.calls()) != 0 ? call->kind() : std::nullopt;
  std::shared_ptr<Sentence> sentence = kind ? decide(call, *kind) : nullptr;
  if (!sentence) go_ahead(*call);
  if (call->is_hidden())
    policy_.journal.note_problem(
        "a system call went ahead unseen: its process is not dumpable, or kernel.yama.ptrace_scope hides it");
  if (!sentence) return;
  if (sentence->delay > 0s || (sentence->fault->is<faults::Short>() && would_wait(*call))) {
    call.reset();
    hold(std::move(sentence));
  } else {
    carry_out(*sentence);
  }
}

void Injector::hold(std::shared_ptr<Sentence> sentence) {
  if (!mailbox_) {
    mailbox_ = std::make_shared<async::Mailbox>();
    holder_ = std::thread([this] {
      async::Loop loop(mailbox_);
      async::TaskGroup held;
      held_ = &held;
      loop.run();
    });
  }
  mailbox_->post([this, sentence = std::move(sentence)] { held_->spawn(wait_and_carry_out(sentence)); });
}

Task<> Injector::wait_and_carry_out(std::shared_ptr<Sentence> sentence) {
  co_await async::sleep(sentence->delay);
  if (sentence->fault->is<faults::Short>() && would_wait(*sentence->call))
    co_await async::within(kDataPatience, readable(sentence->call->descriptor()));
  if (sentence->call->is_waiting()) carry_out(*sentence);
}

void Injector::carry_out(Sentence& sentence) const {
  TrappedCall& call = *sentence.call;
  if (const auto* error = std::get_if<faults::Errno>(&sentence.fault->action)) {
    sentence.firing->fire();
    end_connection(call, error->code);
    call.answer(-error->code);
  } else if (const auto* cut = std::get_if<faults::Short>(&sentence.fault->action)) {
    transfer_part(call, cut->to, *sentence.firing);
  } else {
    go_ahead(call);
  }
}

void Injector::go_ahead(TrappedCall& call) const {
  if (detour_ != nullptr && call.syscall().number == SYS_connect) detour_->connect(call, policy_.addresses);
  if (detour_ != nullptr && call.syscall().number == SYS_getpeername) detour_->tell_peer(call, policy_.addresses);
  call.answer(std::nullopt);
}

}  // namespace mishap::syscalls
