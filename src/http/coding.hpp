#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/handle.hpp"
#include "http/headers.hpp"

namespace mishap::http {

/// One direction of one compression format.
class Codec : Pinned {
 public:
  virtual ~Codec() = default;
  /// Appends all that `input` yields so far to `output`, stopping early once that is longer than `limit`.
  /// False if the input is damaged.
  virtual bool convert(std::string_view input, std::string& output, size_t limit) = 0;
  /// Appends what closes an encoded stream.
  virtual void finish(std::string& /*output*/) {}
};

/// The Content-Encoding of one body: gzip, deflate, br, zstd, several of them or none. It decodes the body piece by
/// piece, and can encode another in the same way.
class ContentCoding {
 public:
  static Result<ContentCoding> of(const Headers& headers);

  bool is_identity() const { return layers_.empty(); }

  /// What the next piece decodes to. Fails if it is damaged, or decodes to more than `limit`.
  Result<std::string> decode(std::string_view piece, size_t limit);
  /// Encodes the next piece so that a client can decode all of it at once.
  std::string encode(std::string_view piece, bool last);

 private:
  enum class Format : uint8_t { Gzip, Deflate, Brotli, Zstd };
  struct Layer {
    Format format;
    std::unique_ptr<Codec> decoder;
    std::unique_ptr<Codec> encoder;
  };

  static std::unique_ptr<Codec> make_decoder(Format format, std::string_view start);
  static std::unique_ptr<Codec> make_encoder(Format format);

  std::vector<Layer> layers_;
};

}  // namespace mishap::http
