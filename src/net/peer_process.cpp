#include "net/peer_process.hpp"

#include <filesystem>

#include "base/file.hpp"
#include "base/handle.hpp"
#include "base/text.hpp"
#include "net/socket.hpp"

#ifdef __linux__
#include <dirent.h>
#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#elif defined(__APPLE__)
#include <libproc.h>
#endif

namespace mishap::net {
namespace {

namespace fs = std::filesystem;

#ifdef __linux__

/// Asks the kernel for the inode of the socket that goes from `client` to `server`, or else listens at `client`. 0 if
/// there is none.
uint32_t socket_inode(const Address& client, const Address& server) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{.header = {.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
            .body = {.sdiag_family = static_cast<uint8_t>(client.family()),
                     .sdiag_protocol = IPPROTO_TCP,
                     .idiag_states = ~0U,
                     .id = {.idiag_sport = htons(client.port()),
                            .idiag_dport = htons(server.port()),
                            .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  client.bytes().copy(reinterpret_cast<char*>(request.body.id.idiag_src), sizeof request.body.id.idiag_src);
  server.bytes().copy(reinterpret_cast<char*>(request.body.id.idiag_dst), sizeof request.body.id.idiag_dst);
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  thread_local const Descriptor netlink(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  const bool answered = ::send(netlink.get(), &request, sizeof request, 0) > 0 &&
                        ::recv(netlink.get(), &reply, sizeof reply, MSG_DONTWAIT) > 0 &&
                        reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  return answered ? reply.body.idiag_inode : 0;
}

/// The numbered entries of a folder under /proc, highest first: the newest process or descriptor is the likeliest.
std::vector<int> numbers_in(const fs::path& folder) {
  std::vector<int> numbers;
  const Handle<DIR, ::closedir> listing(::opendir(folder.c_str()));
  while (const dirent* entry =
             listing ? ::readdir(listing.get()) : nullptr) {  // NOLINT(concurrency-mt-unsafe): not shared.
    if (const auto number = parse_number<int>(entry->d_name)) numbers.push_back(*number);
  }
  std::ranges::reverse(numbers);
  return numbers;
}

fs::path folder_of(int pid) { return fs::path("/proc") / std::to_string(pid); }

bool owns(int pid, std::string_view link) {
  // A process's next socket is usually where its last was, or just after, which saves listing thousands.
  thread_local int latest = 0;
  const fs::path descriptors = folder_of(pid) / "fd";
  const Descriptor folder(::open(descriptors.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  const auto is_it = [&](int fd) {
    // fs::read_symlink would walk the whole path, twice.
    std::array<char, 32> target{};
    const ssize_t size = ::readlinkat(folder.get(), std::to_string(fd).c_str(), target.data(), target.size());
    const bool found = size > 0 && std::string_view(target.data(), static_cast<size_t>(size)) == link;
    if (found) latest = fd;
    return found;
  };
  return is_it(latest) || is_it(latest + 1) || std::ranges::any_of(numbers_in(descriptors), is_it);
}

std::vector<std::string> paths_of(int pid) {
  const fs::path folder = folder_of(pid);
  const std::string arguments = read_file(folder / "cmdline").value_or("");
  std::error_code ignored;
  return {arguments.substr(0, arguments.find('\0')), fs::read_symlink(folder / "exe", ignored),
          std::string(trim(read_file(folder / "comm").value_or("")))};
}

int find_owner(const Address& client, const Address& server) {
  const uint32_t inode = socket_inode(client, server);
  if (inode == 0) return 0;
  const std::string link = "socket:[" + std::to_string(inode) + "]";
  thread_local int latest = 0;
  if (latest == 0 || !owns(latest, link)) {
    const std::vector<int> pids = numbers_in("/proc");
    const auto owner = std::ranges::find_if(pids, [&](int pid) { return owns(pid, link); });
    if (owner == pids.end()) return 0;
    latest = *owner;
  }
  return latest;
}

#elif defined(__APPLE__)

bool owns(pid_t pid, const Address& client, const Address& server) {
  const int bytes = ::proc_pidinfo(pid, PROC_PIDLISTFDS, 0, nullptr, 0);
  if (bytes <= 0) return false;
  std::vector<proc_fdinfo> descriptors(static_cast<size_t>(bytes) / sizeof(proc_fdinfo));
  ::proc_pidinfo(pid, PROC_PIDLISTFDS, 0, descriptors.data(), bytes);
  return std::ranges::any_of(descriptors, [&](const proc_fdinfo& descriptor) {
    socket_fdinfo info{};
    if (descriptor.proc_fdtype != PROX_FDTYPE_SOCKET ||
        ::proc_pidfdinfo(pid, descriptor.proc_fd, PROC_PIDFDSOCKETINFO, &info, sizeof info) <= 0) {
      return false;
    }
    const auto& ports = info.psi.soi_proto.pri_tcp.tcpsi_ini;
    return info.psi.soi_kind == SOCKINFO_TCP && ntohs(static_cast<uint16_t>(ports.insi_lport)) == client.port() &&
           ntohs(static_cast<uint16_t>(ports.insi_fport)) == server.port();
  });
}

int find_owner(const Address& client, const Address& server) {
  std::vector<pid_t> pids(static_cast<size_t>(std::max(::proc_listallpids(nullptr, 0), 0)));
  ::proc_listallpids(pids.data(), static_cast<int>(pids.size() * sizeof(pid_t)));
  const auto owner = std::ranges::find_if(pids, [&](pid_t pid) { return owns(pid, client, server); });
  return owner == pids.end() ? 0 : *owner;
}

std::vector<std::string> paths_of(int pid) {
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
  ::proc_pidpath(pid, path.data(), path.size());
  return {path.data()};
}

#else

int find_owner(const Address&, const Address&) { return 0; }
std::vector<std::string> paths_of(int) { return {}; }

#endif

}  // namespace

int peer_process(const Address& client, const Address& server) { return find_owner(client, server); }

std::vector<std::string> process_names(int pid) {
  std::vector<std::string> names;
  if (pid == 0) return names;
  for (const std::string& path : paths_of(pid)) {
    std::string name = fs::path(path).filename();
    if (!name.empty() && !contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

#ifdef __linux__

bool is_closed_port(const Address& address) {
  // A kernel without sock_diag finds no socket at all, so it is first asked for one that is there.
  static const bool kCanTell = [] {
    const auto listener = listen_on(Address::loopback(AF_INET, 0));
    return listener && socket_inode(*Address::local_of(listener->get()), Address::loopback(AF_INET, 0)) != 0;
  }();
  const Address plain = address.unmapped().reachable();
  return kCanTell && socket_inode(plain, Address::loopback(plain.family(), 0)) == 0;
}
#endif

}  // namespace mishap::net
