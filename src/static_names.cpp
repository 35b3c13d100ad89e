// For the fully static binary alone.
#include <nss.h>

namespace {

// The machine's other ways of finding names are shared libraries for its own glibc, which a static one cannot load
// safely.
[[maybe_unused]] const int configured = __nss_configure_lookup("hosts", "files dns");

}  // namespace
