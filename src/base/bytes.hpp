#pragma once

#include <string_view>

namespace mishap {

// C libraries take unsigned bytes; mishap keeps them in strings.

inline unsigned char* as_bytes(char* text) { return reinterpret_cast<unsigned char*>(text); }
inline const unsigned char* as_bytes(const char* text) { return reinterpret_cast<const unsigned char*>(text); }
inline std::string_view as_text(const unsigned char* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace mishap
