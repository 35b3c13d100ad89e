#include "base/version.hpp"

namespace mishap {

std::string_view version() { return MISHAP_VERSION; }

}  // namespace mishap
