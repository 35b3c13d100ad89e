// What user space and the eBPF programs share. User space compiles the policy into these; the programs only enforce it.
#pragma once

#include "base/trigger_math.h"

enum {  // NOLINT(performance-enum-size)
  MishapMostRules = 32,
  MishapMostStates = 8192,
  /// Two states that no byte leads out of.
  MishapReject = 0,
  MishapAccept = 1,
  /// A socket's subject: its type, an IPv6 or mapped address, and the port in network order.
  MishapSocketSize = 19,
  MishapEventText = 256,
};

/// In the order of faults::Call.
enum MishapCall {  // NOLINT(performance-enum-size)
  MishapSocketRead,
  MishapSocketWrite,
  MishapConnect,
  MishapAcceptCall,
  MishapSocket,
  MishapOpen,
  MishapFileRead,
  MishapFileWrite,
  MishapFsync,
  MishapRename,
};

/// Paths, destinations and apps are all matched by automata, which read a byte at a time.
struct MishapState {
  unsigned short next[256];
  unsigned short accepts;
};

struct MishapRule {
  struct MishapSchedule schedule;
  MishapNumber sequence;
  /// On the monotonic clock.
  MishapNumber switched_on;
  unsigned calls;
  unsigned error;
  /// The first states of its automata.
  unsigned file;
  unsigned socket;
  unsigned app;
  MishapNumber matched;
  MishapNumber fired;
};

/// For the kprobes, by system call number: as in syscalls/table.hpp.
struct MishapSyscall {
  unsigned calls;
  int descriptor;
  int path;
  int flags;
};

/// The thread whose children are the command, as its own namespace knows it.
struct MishapStarter {
  MishapNumber device;
  MishapNumber inode;
  MishapNumber thread;
};

struct MishapEvent {
  MishapNumber number;
  unsigned rule;
  unsigned call;
  unsigned pid;
  unsigned size;
  char subject[MishapEventText];
};
