// The few fields of the kernel's types that the programs read. libbpf finds their real places from the kernel's BTF.
#pragma once

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct qstr {
  __u32 len;
  const unsigned char* name;
};
struct dentry {
  struct dentry* d_parent;
  struct qstr d_name;
};
struct vfsmount {
  struct dentry* mnt_root;
};
struct mount {
  struct mount* mnt_parent;
  struct dentry* mnt_mountpoint;
  struct vfsmount mnt;
};
struct path {
  struct vfsmount* mnt;
  struct dentry* dentry;
};
struct inode {
  unsigned short i_mode;
};
struct file {
  struct path f_path;
  struct inode* f_inode;
  unsigned int f_flags;
  void* private_data;
};
struct fdtable {
  unsigned int max_fds;
  struct file** fd;
};
struct files_struct {
  struct fdtable* fdt;
};
struct fs_struct {
  struct path pwd;
};
struct task_struct {
  struct task_struct* group_leader;
  char comm[16];
  struct fs_struct* fs;
  struct files_struct* files;
};
struct in6_addr {};
struct sock_common {
  __u32 skc_daddr;
  __u32 skc_rcv_saddr;
  __u16 skc_dport;
  __u16 skc_num;
  unsigned short skc_family;
  struct in6_addr skc_v6_daddr;
  struct in6_addr skc_v6_rcv_saddr;
};
struct sock {
  struct sock_common __sk_common;
};
struct socket {
  short type;
  struct sock* sk;
};

#pragma clang attribute pop

enum {
  AF_INET = 2,
  AF_INET6 = 10,
  SOCK_STREAM = 1,
  SOCK_TYPE_MASK = 0xf,
  S_IFMT = 0170000,
  S_IFSOCK = 0140000,
  S_IFREG = 0100000,
  S_IFDIR = 0040000,
  O_DIRECTORY = 0200000,
  OPENED_FOR_EXEC = 0x20,
  MAY_WRITE = 2,
};

/// Places in x86-64's struct pt_regs, in words.
/// The second and third arguments of a system call come just before the first.
enum { R10 = 7, RDI = 14, ORIG_RAX = 15 };
