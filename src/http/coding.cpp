#include "http/coding.hpp"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/bytes.hpp"

namespace mishap::http {
namespace {

using Scratch = std::array<unsigned char, 32 * kKiB>;

constexpr size_t kMostLayers = 4;
constexpr int kZlibWrapper = MAX_WBITS;
constexpr int kGzipWrapper = MAX_WBITS + 16;
constexpr int kNoWrapper = -MAX_WBITS;

class ZlibCodec : public Codec {
 protected:
  void feed(std::string_view input) {
    stream_.next_in = as_bytes(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
  }
  int step(int (*function)(z_streamp, int), int flush, std::string& output) {
    Scratch scratch;
    stream_.next_out = scratch.data();
    stream_.avail_out = scratch.size();
    const int status = function(&stream_, flush);
    output += as_text(scratch.data(), scratch.size() - stream_.avail_out);
    stream_.next_out = nullptr;
    return status;
  }

  z_stream stream_{};
};

class ZlibDecoder final : public ZlibCodec {
 public:
  explicit ZlibDecoder(int wrapper) { inflateInit2(&stream_, wrapper); }
  ~ZlibDecoder() override { inflateEnd(&stream_); }

  bool convert(std::string_view input, std::string& output, size_t limit) override {
    feed(input);
    do {
      const int status = step(inflate, Z_NO_FLUSH, output);
      if (status == Z_STREAM_END) {
        inflateReset(&stream_);  // A gzip body may have several members.
      } else if (status != Z_OK && status != Z_BUF_ERROR) {
        return false;
      }
    } while ((stream_.avail_in != 0 || stream_.avail_out == 0) && output.size() <= limit);
    return true;
  }
};

class ZlibEncoder final : public ZlibCodec {
 public:
  explicit ZlibEncoder(int wrapper) {
    deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, wrapper, 8, Z_DEFAULT_STRATEGY);
  }
  ~ZlibEncoder() override { deflateEnd(&stream_); }

  bool convert(std::string_view input, std::string& output, size_t) override {
    run(input, Z_SYNC_FLUSH, output);
    return true;
  }
  void finish(std::string& output) override { run("", Z_FINISH, output); }

 private:
  void run(std::string_view input, int flush, std::string& output) {
    feed(input);
    do step(deflate, flush, output);
    while (stream_.avail_out == 0);
  }
};

class BrotliDecoder final : public Codec {
 public:
  bool convert(std::string_view input, std::string& output, size_t limit) override {
    const unsigned char* next = as_bytes(input.data());
    size_t left = input.size();
    for (;;) {
      Scratch scratch;
      unsigned char* out = scratch.data();
      size_t room = scratch.size();
      const auto status = BrotliDecoderDecompressStream(state_.get(), &left, &next, &room, &out, nullptr);
      output += as_text(scratch.data(), scratch.size() - room);
      if (status == BROTLI_DECODER_RESULT_ERROR) return false;
      const bool more = status == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT || room == 0;
      if (!more || output.size() > limit) return true;
    }
  }

 private:
  Handle<BrotliDecoderState, BrotliDecoderDestroyInstance> state_{
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr)};
};

class BrotliEncoder final : public Codec {
 public:
  BrotliEncoder() { BrotliEncoderSetParameter(state_.get(), BROTLI_PARAM_QUALITY, 1); }

  bool convert(std::string_view input, std::string& output, size_t) override {
    run(input, BROTLI_OPERATION_FLUSH, output);
    return true;
  }
  void finish(std::string& output) override { run("", BROTLI_OPERATION_FINISH, output); }

 private:
  void run(std::string_view input, BrotliEncoderOperation operation, std::string& output) {
    const unsigned char* next = as_bytes(input.data());
    size_t left = input.size();
    size_t produced = 0;
    do {
      size_t no_room = 0;
      BrotliEncoderCompressStream(state_.get(), operation, &left, &next, &no_room, nullptr, nullptr);
      produced = 0;
      const unsigned char* out = BrotliEncoderTakeOutput(state_.get(), &produced);
      output += as_text(out, produced);
    } while (left != 0 || produced != 0);
  }

  Handle<BrotliEncoderState, BrotliEncoderDestroyInstance> state_{
      BrotliEncoderCreateInstance(nullptr, nullptr, nullptr)};
};

class ZstdDecoder final : public Codec {
 public:
  bool convert(std::string_view input, std::string& output, size_t limit) override {
    ZSTD_inBuffer in{.src = input.data(), .size = input.size()};
    for (;;) {
      Scratch scratch;
      ZSTD_outBuffer out{.dst = scratch.data(), .size = scratch.size()};
      if (ZSTD_isError(ZSTD_decompressStream(state_.get(), &out, &in)) != 0) return false;
      output += as_text(scratch.data(), out.pos);
      if ((in.pos == in.size && out.pos < out.size) || output.size() > limit) return true;
    }
  }

 private:
  Handle<ZSTD_DCtx, ZSTD_freeDCtx> state_{ZSTD_createDCtx()};
};

class ZstdEncoder final : public Codec {
 public:
  bool convert(std::string_view input, std::string& output, size_t) override {
    run(input, ZSTD_e_flush, output);
    return true;
  }
  void finish(std::string& output) override { run("", ZSTD_e_end, output); }

 private:
  void run(std::string_view input, ZSTD_EndDirective directive, std::string& output) {
    ZSTD_inBuffer in{.src = input.data(), .size = input.size()};
    size_t left = 0;
    do {
      Scratch scratch;
      ZSTD_outBuffer out{.dst = scratch.data(), .size = scratch.size()};
      left = ZSTD_compressStream2(state_.get(), &out, &in, directive);
      output += as_text(scratch.data(), out.pos);
    } while (left != 0 && ZSTD_isError(left) == 0);
  }

  Handle<ZSTD_CCtx, ZSTD_freeCCtx> state_{ZSTD_createCCtx()};
};

}  // namespace

Result<ContentCoding> ContentCoding::of(const Headers& headers) {
  ContentCoding coding;
  for (const Field field : headers) {
    if (!iequals(field.name, "content-encoding")) continue;
    const std::string names = to_lower(field.value);
    for (const std::string_view name : split(names, ',')) {
      if (name == "gzip" || name == "x-gzip") {
        coding.layers_.push_back({.format = Format::Gzip});
      } else if (name == "deflate") {
        coding.layers_.push_back({.format = Format::Deflate});
      } else if (name == "br") {
        coding.layers_.push_back({.format = Format::Brotli});
      } else if (name == "zstd") {
        coding.layers_.push_back({.format = Format::Zstd});
      } else if (name != "identity") {
        return fail(fmt::format("its encoding, {}, is unknown", shorten(name, 40)));
      }
    }
  }
  if (coding.layers_.size() > kMostLayers) return fail("it has too many encodings");
  return coding;
}

std::unique_ptr<Codec> ContentCoding::make_decoder(Format format, std::string_view start) {
  if (format == Format::Brotli) return std::make_unique<BrotliDecoder>();
  if (format == Format::Zstd) return std::make_unique<ZstdDecoder>();
  if (format == Format::Gzip) return std::make_unique<ZlibDecoder>(kGzipWrapper);
  // Some servers send "deflate" without zlib's wrapper, and clients accept it.
  return std::make_unique<ZlibDecoder>((start[0] & 0x0f) == Z_DEFLATED ? kZlibWrapper : kNoWrapper);
}

std::unique_ptr<Codec> ContentCoding::make_encoder(Format format) {
  if (format == Format::Brotli) return std::make_unique<BrotliEncoder>();
  if (format == Format::Zstd) return std::make_unique<ZstdEncoder>();
  return std::make_unique<ZlibEncoder>(format == Format::Gzip ? kGzipWrapper : kZlibWrapper);
}

Result<std::string> ContentCoding::decode(std::string_view piece, size_t limit) {
  std::string bytes(piece);
  for (auto layer = layers_.rbegin(); layer != layers_.rend() && !bytes.empty(); ++layer) {
    if (!layer->decoder) layer->decoder = make_decoder(layer->format, bytes);
    std::string decoded;
    if (!layer->decoder->convert(bytes, decoded, limit)) return fail("it cannot be decoded");
    if (decoded.size() > limit) return fail(fmt::format("it decodes to more than {}", format_size(limit)));
    bytes = std::move(decoded);
  }
  return bytes;
}

std::string ContentCoding::encode(std::string_view piece, bool last) {
  std::string bytes(piece);
  for (Layer& layer : layers_) {
    if (!layer.encoder) layer.encoder = make_encoder(layer.format);
    std::string encoded;
    layer.encoder->convert(bytes, encoded, std::string::npos);
    if (last) layer.encoder->finish(encoded);
    bytes = std::move(encoded);
  }
  return bytes;
}

}  // namespace mishap::http
