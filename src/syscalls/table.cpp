#include "syscalls/table.hpp"

#include <sys/syscall.h>

namespace mishap::syscalls {

std::span<const Syscall> all_syscalls() {
  using enum faults::Call;
  using enum Syscall::Data;
  using faults::calls;
  constexpr faults::Calls kRead = calls(SocketRead, FileRead);
  constexpr faults::Calls kWrite = calls(SocketWrite, FileWrite);
#define CALL(id, what) .number = SYS_##id, .name = #id, .calls = (what)
  static constexpr auto kAll = std::to_array<Syscall>({
      {CALL(read, kRead), .data = Flat},
      {CALL(readv, kRead), .data = Vector},
      {CALL(pread64, calls(FileRead)), .data = Flat, .offset = 3},
      {CALL(preadv, calls(FileRead)), .data = Vector, .offset = 3},
      {CALL(preadv2, kRead), .data = Vector, .offset = 3, .flags = 5},
      {CALL(recvfrom, calls(SocketRead)), .data = Flat, .flags = 3},
      {CALL(recvmsg, calls(SocketRead)), .data = Message, .flags = 2},
      {CALL(recvmmsg, calls(SocketRead))},
      {CALL(write, kWrite), .data = Flat},
      {CALL(writev, kWrite), .data = Vector},
      {CALL(pwrite64, calls(FileWrite)), .data = Flat, .offset = 3},
      {CALL(pwritev, calls(FileWrite)), .data = Vector, .offset = 3},
      {CALL(pwritev2, kWrite), .data = Vector, .offset = 3, .flags = 5},
      {CALL(sendto, calls(SocketWrite)), .data = Flat, .flags = 3},
      {CALL(sendmsg, calls(SocketWrite)), .data = Message, .flags = 2},
      {CALL(sendmmsg, calls(SocketWrite))},
      {CALL(sendfile, kWrite)},
      {CALL(splice, kWrite), .descriptor = 2},
      {CALL(copy_file_range, calls(FileWrite)), .descriptor = 2},
      {CALL(connect, calls(Connect))},
      {CALL(accept, calls(Accept))},
      {CALL(accept4, calls(Accept))},
      {CALL(socket, calls(Socket)), .descriptor = -1},
      {CALL(openat, calls(Open)), .path = 1, .flags = 2},
      {CALL(openat2, calls(Open)), .path = 1},
      {CALL(fsync, calls(Fsync))},
      {CALL(fdatasync, calls(Fsync))},
      {CALL(renameat2, calls(Rename)), .descriptor = 2, .path = 3},
#ifdef SYS_renameat
      {CALL(renameat, calls(Rename)), .descriptor = 2, .path = 3},
#endif
#ifdef SYS_open
      {CALL(open, calls(Open)), .descriptor = -1, .path = 0, .flags = 1},
      {CALL(creat, calls(Open)), .descriptor = -1, .path = 0},
      {CALL(rename, calls(Rename)), .descriptor = -1, .path = 1},
#endif
  });
#undef CALL
  return kAll;
}

}  // namespace mishap::syscalls
