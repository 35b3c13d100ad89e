// The kernel lends these helpers only to programs under a licence that is compatible with its own, so this file may
// also be used under the MIT licence or the GPL, version 2.
#include <linux/bpf.h>
// These need the types above.
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "syscalls/ebpf/kernel.h"
#include "syscalls/ebpf/maps.h"

char licence[] SEC("license") = "Dual MIT/GPL";

#define INLINE static inline __attribute__((always_inline))
/// The verifier checks such a function once, and not for each way of reaching it.
#define CHECKED_ONCE __attribute__((noinline))
#define MAP(name, kind, size, key_type, value_type) \
  struct {                                          \
    __uint(type, kind);                             \
    __uint(max_entries, size);                      \
    __type(key, key_type);                          \
    __type(value, value_type);                      \
  } name SEC(".maps")

/// A call's subject is text[start..end). A path's folders are written backwards from MIDDLE, and a name forwards.
enum { MIDDLE = 512, LONGEST_NAME = 255, APP = 768, APP_SIZE = 16, TEXT_MASK = 1023, DEEPEST = 32 };
struct Member {
  volatile __u32 start;
  volatile __u32 end;
  unsigned char text[TEXT_MASK + 1 + LONGEST_NAME + 1];
};

MAP(members, BPF_MAP_TYPE_HASH, 8192, __u64, struct Member);
MAP(blank, BPF_MAP_TYPE_ARRAY, 1, __u32, struct Member);
MAP(starter, BPF_MAP_TYPE_ARRAY, 1, __u32, struct MishapStarter);
MAP(rules, BPF_MAP_TYPE_ARRAY, MishapMostRules, __u32, struct MishapRule);
MAP(states, BPF_MAP_TYPE_ARRAY, MishapMostStates, __u32, struct MishapState);
MAP(syscalls, BPF_MAP_TYPE_ARRAY, 512, __u32, struct MishapSyscall);
struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 1 << 20);
} events SEC(".maps");

INLINE struct Member* member(void) {
  const __u64 task = bpf_get_current_task();
  return bpf_map_lookup_elem(&members, &task);
}

INLINE struct task_struct* current(void) { return (struct task_struct*)bpf_get_current_task(); }

/// The ids of this thread in mishap's namespace; zeros if it is in another.
INLINE struct bpf_pidns_info own_ids(const struct MishapStarter* from) {
  struct bpf_pidns_info ids = {};
  if (from) bpf_get_ns_current_pid_tgid(from->device, from->inode, &ids, sizeof ids);
  return ids;
}

SEC("raw_tp/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args* context) {
  const __u32 only = 0;
  const struct MishapStarter* from = bpf_map_lookup_elem(&starter, &only);
  const struct Member* empty = bpf_map_lookup_elem(&blank, &only);
  const __u64 child = context->args[1];
  if (from && empty && (member() || (from->thread != 0 && own_ids(from).pid == from->thread)))
    bpf_map_update_elem(&members, &child, empty, BPF_ANY);
  return 0;
}

SEC("raw_tp/sched_process_exit")
int on_exit(struct bpf_raw_tracepoint_args* context) {
  const __u64 task = context->args[0];
  bpf_map_delete_elem(&members, &task);
  return 0;
}

CHECKED_ONCE int accepts(__u32 first_state, __u32 start, __u32 end) {
  const struct Member* self = member();
  __u32 at = first_state;
  if (!self) return 0;
  for (__u32 i = 0; i < APP; ++i) {
    const struct MishapState* state = bpf_map_lookup_elem(&states, &at);
    if (!state) return 0;
    if (start + i >= end || at <= MishapAccept) return state->accepts;
    at = state->next[self->text[(start + i) & TEXT_MASK]];
  }
  return 0;
}

#if INSTRUCTION_SET >= 3

/// Gives this match its number.
CHECKED_ONCE __u64 claim(__u32 index) {
  struct MishapRule* rule = bpf_map_lookup_elem(&rules, &index);
  return rule ? __sync_fetch_and_add(&rule->matched, 1) + 1 : 0;
}

#else

enum { TICKETS_KEPT = 1024, MOST_RIVALS = 512 };
MAP(tickets, BPF_MAP_TYPE_HASH, 2 * TICKETS_KEPT * MishapMostRules, __u64, __u8);

/// Here an atomic add returns nothing, so a number is claimed by being the first to insert it.
CHECKED_ONCE __u64 claim(__u32 index) {
  struct MishapRule* rule = bpf_map_lookup_elem(&rules, &index);
  if (!rule) return 0;
  const __u8 taken = 1;
  for (__u64 rival = 1, counted = 0; rival <= MOST_RIVALS; ++rival) {
    // The count lags behind the claims but is never ahead of them, so no number is left out.
    const __u64 latest = *(volatile __u64*)&rule->matched;
    const __u64 number = counted = (latest > counted ? latest : counted) + 1;
    __u64 ticket = (number * MishapMostRules) + index;
    if (bpf_map_update_elem(&tickets, &ticket, &taken, BPF_NOEXIST) != 0) continue;
    __sync_fetch_and_add(&rule->matched, 1);
    ticket -= TICKETS_KEPT * MishapMostRules;
    bpf_map_delete_elem(&tickets, &ticket);
    return number;
  }
  return 0;
}

#endif

enum { REPORT_TURNS = 64 };

/// 0 if there was no room for the event.
CHECKED_ONCE int report(__u32 index, __u32 call, __u64 number) {
  const __u32 only = 0;
  const struct Member* self = member();
  struct MishapEvent* event = self ? bpf_ringbuf_reserve(&events, sizeof *event, 0) : 0;
  if (!event) return 0;
  event->number = number;
  event->rule = index;
  event->call = call;
  event->pid = own_ids(bpf_map_lookup_elem(&starter, &only)).tgid;
  event->size = self->end - self->start;
  bpf_probe_read_kernel(event->subject, sizeof event->subject, &self->text[self->start & TEXT_MASK]);
  bpf_ringbuf_submit(event, 0);
  return 1;
}

/// Counts the call if the rule matches it. Gives the error so far, or this rule's if it is the first to fire.
CHECKED_ONCE int apply(__u32 index, __u32 call, int error) {
  const __u32 key = index;
  const struct Member* self = member();
  struct MishapRule* rule = bpf_map_lookup_elem(&rules, &key);
  if (!self || !rule || (rule->calls & (1U << call)) == 0) return error;
  const __u32 first_state = call >= MishapOpen ? rule->file : call == MishapSocket ? MishapAccept : rule->socket;
  if (!accepts(first_state, self->start, self->end) || !accepts(rule->app, APP, APP + APP_SIZE)) return error;
  const __u64 number = claim(index);
  if (error != 0 || number == 0 || !mishap_is_due(&rule->schedule, number, bpf_ktime_get_ns() - rule->switched_on) ||
      !mishap_is_picked(&rule->schedule, rule->sequence, number))
    return error;
  __sync_fetch_and_add(&rule->fired, 1);
  // Under a kprobe the kernel does not wait for the ring's lock.
  for (int turn = 0; turn < REPORT_TURNS && !report(index, call, number); ++turn) continue;
  return (int)rule->error;
}

/// For a call whose subject has been written: 0, or the negative error that it is to fail with.
CHECKED_ONCE int judge(__u32 call) {
  struct Member* self = member();
  if (!self) return 0;
  const struct task_struct* process = BPF_CORE_READ(current(), group_leader);
  bpf_core_read(&self->text[APP], APP_SIZE, &process->comm);
  int error = 0;
  for (__u32 index = 0; index < MishapMostRules; ++index) error = apply(index, call, error);
  return error > 0 && error < 4096 ? -error : 0;
}

/// Puts the path of a folder or a file in front of the subject.
CHECKED_ONCE int prepend_path(__u64 mount_address, __u64 entry_address) {
  struct Member* self = member();
  if (!self) return 0;
  const __u64 offset = bpf_core_field_offset(struct mount, mnt);
  struct vfsmount* mounted = (struct vfsmount*)mount_address;
  struct dentry* entry = (struct dentry*)entry_address;
  for (int depth = 0; depth < DEEPEST; ++depth) {
    if (entry == BPF_CORE_READ(mounted, mnt_root)) {
      struct mount* mount = (struct mount*)((char*)mounted - offset);
      struct mount* above = BPF_CORE_READ(mount, mnt_parent);
      if (above == mount) break;
      entry = BPF_CORE_READ(mount, mnt_mountpoint);
      mounted = (struct vfsmount*)((char*)above + offset);
      continue;
    }
    const __u32 size = BPF_CORE_READ(entry, d_name.len);
    if (size >= self->start) break;
    self->start -= size + 1;
    self->text[self->start & TEXT_MASK] = '/';
    bpf_probe_read_kernel(&self->text[(self->start + 1) & TEXT_MASK], size & LONGEST_NAME,
                          BPF_CORE_READ(entry, d_name.name));
    struct dentry* parent = BPF_CORE_READ(entry, d_parent);
    if (parent == entry) break;
    entry = parent;
  }
  return 0;
}

INLINE void begin_path(struct Member* self, int is_folder) {
  self->text[MIDDLE] = '/';
  self->start = MIDDLE;
  self->end = MIDDLE + (is_folder ? 1 : 0);
}

INLINE int mode_of(struct file* file) { return BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT; }

INLINE int judge_file(__u32 call, struct file* file) {
  struct Member* self = member();
  if (!self) return 0;
  const int mode = mode_of(file);
  if (mode != S_IFREG && call != MishapOpen && !(mode == S_IFDIR && call == MishapFsync)) return 0;
  begin_path(self, mode == S_IFDIR);
  prepend_path((__u64)BPF_CORE_READ(file, f_path.mnt), (__u64)BPF_CORE_READ(file, f_path.dentry));
  return judge(call);
}

/// A sockaddr_in or a sockaddr_in6, as far as the address.
struct Destination {
  __u16 family;
  __u16 port;
  __u32 v4;
  __u8 v6[16];
};

/// Without a destination, it is the socket's peer; or its own address, if it is accepting.
INLINE int judge_socket(__u32 call, struct socket* socket, const struct Destination* given) {
  struct Member* self = member();
  if (!self) return 0;
  struct sock_common* common = &BPF_CORE_READ(socket, sk)->__sk_common;
  struct Destination to = {.family = BPF_CORE_READ(common, skc_family)};
  if (to.family != AF_INET && to.family != AF_INET6) return 0;
  if (given) {
    to = *given;
  } else if (call == MishapAcceptCall) {
    to.port = bpf_htons(BPF_CORE_READ(common, skc_num));
    to.v4 = BPF_CORE_READ(common, skc_rcv_saddr);
    bpf_core_read(to.v6, sizeof to.v6, &common->skc_v6_rcv_saddr);
  } else {
    to.port = BPF_CORE_READ(common, skc_dport);
    to.v4 = BPF_CORE_READ(common, skc_daddr);
    bpf_core_read(to.v6, sizeof to.v6, &common->skc_v6_daddr);
  }
  if (to.family == AF_INET) {
    __builtin_memset(to.v6, 0, 10);
    __builtin_memset(to.v6 + 10, 0xff, 2);
    __builtin_memcpy(to.v6 + 12, &to.v4, sizeof to.v4);
  }
  self->text[0] = BPF_CORE_READ(socket, type);
  __builtin_memcpy(&self->text[1], to.v6, sizeof to.v6);
  __builtin_memcpy(&self->text[1 + sizeof to.v6], &to.port, sizeof to.port);
  self->start = 0;
  self->end = MishapSocketSize;
  return judge(call);
}

INLINE int judge_new_socket(__u32 family, __u32 type) {
  struct Member* self = member();
  if (!self || (family != AF_INET && family != AF_INET6) || (type & SOCK_TYPE_MASK) != SOCK_STREAM) return 0;
  self->start = self->end = 0;
  return judge(MishapSocket);
}

// The security hooks, which every kernel with BTF and CONFIG_SECURITY has.

#define ARGUMENT(type, index) ((type)context[index])

SEC("fmod_ret/security_socket_recvmsg")
int hook_socket_read(__u64* context) { return judge_socket(MishapSocketRead, ARGUMENT(struct socket*, 0), 0); }

SEC("fmod_ret/security_socket_sendmsg")
int hook_socket_write(__u64* context) { return judge_socket(MishapSocketWrite, ARGUMENT(struct socket*, 0), 0); }

SEC("fmod_ret/security_socket_connect")
int hook_connect(__u64* context) {
  struct Destination to = {};
  bpf_probe_read_kernel(&to, sizeof to, ARGUMENT(void*, 1));
  return judge_socket(MishapConnect, ARGUMENT(struct socket*, 0), &to);
}

SEC("fmod_ret/security_socket_accept")
int hook_accept(__u64* context) { return judge_socket(MishapAcceptCall, ARGUMENT(struct socket*, 0), 0); }

SEC("fmod_ret/security_socket_create")
int hook_socket(__u64* context) {
  return ARGUMENT(int, 3) ? 0 : judge_new_socket(ARGUMENT(__u32, 0), ARGUMENT(__u32, 1));
}

SEC("fmod_ret/security_file_open")
int hook_open(__u64* context) {
  struct file* file = ARGUMENT(struct file*, 0);
  return BPF_CORE_READ(file, f_flags) & OPENED_FOR_EXEC ? 0 : judge_file(MishapOpen, file);
}

SEC("fmod_ret/security_file_permission")
int hook_file_transfer(__u64* context) {
  struct file* file = ARGUMENT(struct file*, 0);
  if (BPF_CORE_READ(file, f_flags) & OPENED_FOR_EXEC) return 0;
  return judge_file(ARGUMENT(int, 1) & MAY_WRITE ? MishapFileWrite : MishapFileRead, file);
}

SEC("fmod_ret/security_path_rename")
int hook_rename(__u64* context) {
  struct Member* self = member();
  if (!self) return 0;
  struct path* folder = ARGUMENT(struct path*, 2);
  begin_path(self, 0);
  // The verifier lets a pointer into such a function only once it has lost track of it.
  __u64 entry = context[3];
  bpf_probe_read_kernel(&entry, sizeof entry, &entry);
  prepend_path((__u64)BPF_CORE_READ(folder, mnt), entry);
  return judge(MishapRename);
}

// One kprobe for every system call, where the kernel lets a program set their results.

INLINE struct file* file_at(int fd) {
  struct fdtable* table = BPF_CORE_READ(current(), files, fdt);
  struct file* file = 0;
  if (fd >= 0 && (__u32)fd < BPF_CORE_READ(table, max_fds))
    bpf_probe_read_kernel(&file, sizeof(void*), BPF_CORE_READ(table, fd) + fd);
  return file;
}

INLINE __u64 argument(const __u64* registers, int index) {
  __u64 value = -1;
  if (index >= 0) bpf_probe_read_kernel(&value, sizeof value, registers + (index == 3 ? R10 : RDI - index));
  return value;
}

CHECKED_ONCE int judge_named(__u32 call, int folder, __u64 name, int is_folder) {
  struct Member* self = member();
  if (!self) return 0;
  __u8 first[2] = {};
  bpf_probe_read_user(first, sizeof first, (const void*)name);
  const int skipped = first[0] == '/' ? 1 : first[0] == '.' && first[1] == '/' ? 2 : 0;
  begin_path(self, 1);
  const long size = bpf_probe_read_user_str(&self->text[MIDDLE + 1], LONGEST_NAME - 1, (const char*)name + skipped);
  if (size <= 0) return 0;
  self->end = MIDDLE + size;
  if (is_folder && size > 1) self->text[self->end++ & TEXT_MASK] = '/';
  if (first[0] != '/') {
    struct path* from = folder < 0 ? &BPF_CORE_READ(current(), fs)->pwd : &file_at(folder)->f_path;
    prepend_path((__u64)BPF_CORE_READ(from, mnt), (__u64)BPF_CORE_READ(from, dentry));
  }
  return judge(call);
}

INLINE int judge_syscall(const __u64* registers) {
  __u32 number = 0;
  bpf_probe_read_kernel(&number, sizeof number, registers + ORIG_RAX);
  const struct MishapSyscall* syscall = bpf_map_lookup_elem(&syscalls, &number);
  if (!syscall) return 0;
  const __u32 calls = syscall->calls;
  const int fd = (int)argument(registers, syscall->descriptor);
  if (calls & (1U << MishapSocket)) return judge_new_socket(argument(registers, 0), argument(registers, 1));
  if (syscall->path >= 0) {
    const int is_folder = syscall->flags >= 0 && (argument(registers, syscall->flags) & O_DIRECTORY) != 0;
    return judge_named(calls & (1U << MishapOpen) ? MishapOpen : MishapRename, fd, argument(registers, syscall->path),
                       is_folder);
  }
  struct file* file = file_at(fd);
  const int is_socket = mode_of(file) == S_IFSOCK;
  __u32 call = is_socket ? MishapSocketRead : MishapFileRead;
  while (call <= MishapFsync && (calls & (1U << call)) == 0) ++call;
  if (call > (is_socket ? MishapAcceptCall : MishapFsync)) return 0;
  if (!is_socket) return judge_file(call, file);
  struct Destination to = {};
  if (call == MishapConnect) {
    const void* given = (const void*)argument(registers, 1);
    bpf_probe_read_user(&to, __builtin_offsetof(struct Destination, v6), given);
    if (to.family == AF_INET6) bpf_probe_read_user(&to, sizeof to, given);
  }
  return judge_socket(call, BPF_CORE_READ(file, private_data), call == MishapConnect ? &to : 0);
}

SEC("kprobe")
int probe_syscall(__u64* context) {
  if (!member()) return 0;
  const int error = judge_syscall((const __u64*)context[RDI]);
  if (error != 0) bpf_override_return((void*)context, error);
  return 0;
}
