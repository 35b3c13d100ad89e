#include "faults/syscall.hpp"

#include <cerrno>

namespace mishap::faults {

std::span<const Errno> known_errors() {
#define E(name) \
  Errno { name, #name }
  static constexpr std::array kErrors{
      E(EACCES),     E(EADDRINUSE),  E(EADDRNOTAVAIL), E(EAFNOSUPPORT), E(EAGAIN),     E(EALREADY),     E(EBADF),
      E(EBUSY),      E(ECANCELED),   E(ECONNABORTED),  E(ECONNREFUSED), E(ECONNRESET), E(EDQUOT),       E(EEXIST),
      E(EFAULT),     E(EFBIG),       E(EHOSTDOWN),     E(EHOSTUNREACH), E(EINTR),      E(EINVAL),       E(EIO),
      E(EISDIR),     E(ELOOP),       E(EMFILE),        E(EMLINK),       E(EMSGSIZE),   E(ENAMETOOLONG), E(ENETDOWN),
      E(ENETRESET),  E(ENETUNREACH), E(ENFILE),        E(ENOBUFS),      E(ENODEV),     E(ENOENT),       E(ENOMEM),
      E(ENOSPC),     E(ENOSYS),      E(ENOTCONN),      E(ENOTDIR),      E(ENOTEMPTY),  E(ENOTSUP),      E(ENXIO),
      E(EOPNOTSUPP), E(EOVERFLOW),   E(EPERM),         E(EPIPE),        E(EPROTO),     E(EROFS),        E(ESTALE),
      E(ETIMEDOUT),  E(ETXTBSY),     E(EWOULDBLOCK),   E(EXDEV)};
#undef E
  return kErrors;
}

}  // namespace mishap::faults
