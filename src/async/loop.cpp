#include "async/loop.hpp"

#include <event2/event.h>
#include <sys/socket.h>

#include <array>

#include "base/error.hpp"

namespace mishap::async {
namespace {

event_base* make_base() {
  const Handle<event_config, event_config_free> config(event_config_new());
  // Without the last two a delay could end early, by up to a tick of the coarse clock.
  event_config_set_flag(config.get(), EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
                                          EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
  event_base* base = event_base_new_with_config(config.get());
  if (base == nullptr) throw SetupError("cannot start an event loop: " + errno_text(errno));
  return base;
}

}  // namespace

Watch::Watch(For what, int fd, Callback callback) : callback_(std::move(callback)) {
  const auto dispatch = [](evutil_socket_t, short events, void* watch) {
    static_cast<Watch*>(watch)->callback_((events & (EV_READ | EV_WRITE)) == 0);
    Loop::current().run_ready();
  };
  const auto events =
      static_cast<short>(what == For::Time ? 0 : EV_PERSIST | (what == For::Reading ? EV_READ : EV_WRITE));
  event_ = event_new(Loop::current().base_, fd, events, dispatch, this);
  if (event_ == nullptr) throw std::bad_alloc();
}

Watch::~Watch() { event_free(event_); }

void Watch::add(std::optional<Duration> timeout) {
  const auto micros = std::chrono::ceil<std::chrono::microseconds>(std::max(timeout.value_or(0s), Duration())).count();
  const timeval time{.tv_sec = micros / 1'000'000, .tv_usec = static_cast<suseconds_t>(micros % 1'000'000)};
  event_add(event_, timeout ? &time : nullptr);
  enabled_ = true;
}

void Watch::disable() {
  if (std::exchange(enabled_, false)) event_del(event_);
}

Mailbox::Mailbox() {
  std::array<evutil_socket_t, 2> ends{};
  if (evutil_socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    throw SetupError("cannot make a socket pair: " + errno_text(errno));
  for (const int end : ends) {
    evutil_make_socket_nonblocking(end);
    evutil_make_socket_closeonexec(end);
  }
  read_end_ = Descriptor(ends[0]);
  write_end_ = Descriptor(ends[1]);
}

void Mailbox::post(std::function<void()> message) {
  const std::scoped_lock lock(mutex_);
  if (messages_.empty()) std::ignore = ::write(write_end_.get(), "!", 1);
  messages_.push_back(std::move(message));
}

void Mailbox::deliver() {
  char bell = 0;
  std::ignore = ::read(read_end_.get(), &bell, 1);
  std::vector<std::function<void()>> messages;
  {
    const std::scoped_lock lock(mutex_);
    messages.swap(messages_);
  }
  for (const auto& message : messages) message();
}

Loop::Loop(std::shared_ptr<Mailbox> mailbox) : base_(make_base()), mailbox_(std::move(mailbox)) {
  current_ = this;
  mail_watch_.emplace(Watch::For::Reading, mailbox_->read_end_.get(), [this](bool) { mailbox_->deliver(); }).enable();
}

Loop::~Loop() {
  mail_watch_.reset();
  event_base_free(base_);
  current_ = nullptr;
}

void Loop::run() {
  for (;;) {
    run_ready();
    while (Job* job = end_of_turn_.pop()) {
      job->run();
      run_ready();
    }
    if (std::exchange(stopped_, false)) return;
    event_base_loop(base_, EVLOOP_ONCE);
  }
}

void Loop::run_ready() {
  while (Job* job = ready_.pop()) job->run();
}

Task<> sleep(Duration duration) {
  Signal rung;
  Watch timer(Watch::For::Time, -1, [&](bool) { rung.notify(); });
  timer.enable(duration);
  co_await rung.wait();
}

}  // namespace mishap::async
