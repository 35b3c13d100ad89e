#pragma once

#include <linux/seccomp.h>
#include <sys/uio.h>

#include <unordered_map>

#include "faults/subject.hpp"
#include "net/address.hpp"
#include "syscalls/table.hpp"

namespace mishap::syscalls {

/// Makes copies of other processes' descriptors. One thread uses it.
class Copier : Pinned {
 public:
  /// Fails, with what to do about it, where the kernel or a container forbids that.
  static Result<void> probe();

  /// Invalid if there is no such descriptor, or it is out of reach.
  Descriptor copy(pid_t thread, int fd);
  pid_t process_of(pid_t thread) { return find(thread).id; }

 private:
  struct Process {
    pid_t id = 0;
    Descriptor handle;
  };
  const Process& find(pid_t thread);

  std::unordered_map<pid_t, Process> by_thread_;
  Clock::time_point fresh_until_;
};

/// A thread that waits in a system call. Each fact is looked up once, on need. Unless it is answered, the call goes
/// ahead when this is destroyed.
class TrappedCall final : public faults::Peer, Pinned {
 public:
  /// `copier` may be null. Only the thread that owns it may call descriptor() first, or pid().
  TrappedCall(int listener, const seccomp_notif& notice, const Syscall& syscall, Copier* copier)
      : listener_(listener), notice_(notice), syscall_(syscall), copier_(copier) {}
  ~TrappedCall() override { answer(std::nullopt); }

  const Syscall& syscall() const { return syscall_; }
  uint64_t argument(int index) const { return std::span(notice_.data.args)[static_cast<size_t>(index)]; }
  pid_t pid() const { return copier_ != nullptr ? copier_->process_of(thread()) : thread(); }
  faults::AppNames app_names() override;

  /// Nothing for a pipe, a terminal, a local socket and the like.
  std::optional<faults::Call> kind();
  /// Known once kind() has been asked.
  bool is_datagram() const { return datagram_; }
  const std::string& path();
  /// For `accept`, the listener's own address.
  const std::optional<net::Address>& destination();
  /// A copy of the caller's, or -1.
  int descriptor();

  /// Each fails unless it moves all of the bytes.
  bool read(uint64_t address, std::span<char> bytes) { return read(std::array{place(address, bytes.size())}, bytes); }
  bool read(std::span<const iovec> places, std::span<char> bytes);
  bool write(uint64_t address, std::string_view bytes) const {
    return write(std::array{place(address, bytes.size())}, bytes);
  }
  bool write(std::span<const iovec> places, std::string_view bytes) const;
  template <class T>
  std::optional<T> read(uint64_t address) {
    T value{};
    return read(address, {reinterpret_cast<char*>(&value), sizeof value}) ? std::optional(value) : std::nullopt;
  }
  template <class T>
  bool write_value(uint64_t address, const T& value) {
    return write(address, {reinterpret_cast<const char*>(&value), sizeof value});
  }
  static iovec place(uint64_t address, size_t size) {
    return {.iov_base = std::bit_cast<void*>(address), .iov_len = size};
  }

  /// False once the caller has been killed, after which its id may be another's.
  bool is_waiting() const;
  /// Whether the kernel has refused a look at the caller.
  bool is_hidden() const { return hidden_; }
  /// Negative for an error. Nothing lets the call go ahead.
  void answer(std::optional<int64_t> result);

 private:
  enum class Object : uint8_t { Other, File, Folder, Tcp, Udp };

  pid_t thread() const { return static_cast<pid_t>(notice_.pid); }
  int fd() const { return syscall_.descriptor < 0 ? -1 : static_cast<int>(argument(syscall_.descriptor)); }
  std::string link() const;
  Object object();
  std::string named_path();

  int listener_;
  seccomp_notif notice_;
  const Syscall& syscall_;
  Copier* copier_;
  std::optional<Descriptor> copy_;
  std::optional<Object> object_;
  std::optional<std::string> path_;
  std::optional<std::optional<net::Address>> destination_;
  faults::AppNames names_;
  bool datagram_ = false;
  bool hidden_ = false;
  bool answered_ = false;
};

}  // namespace mishap::syscalls
