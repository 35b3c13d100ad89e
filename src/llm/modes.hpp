#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "faults/fault.hpp"
#include "faults/match.hpp"
#include "llm/provider.hpp"

namespace mishap::llm {

/// One way in which a model's API fails, written once for every provider.
struct Mode {
  /// Which of a provider's requests it is about.
  enum class Scope : uint8_t { Any, Generation, Embeddings };
  using Write = Result<http::WholeResponse> (*)(const Provider& provider, const Call& call);

  std::string_view name;
  Scope scope;
  /// An error, a reply that suits the call, or an ordinary fault on the real response.
  std::variant<Error, Write, faults::Action> effect;
  /// None means all.
  std::vector<std::string_view> only_for;

  bool exists_for(const Provider& provider) const { return only_for.empty() || contains(only_for, provider.name()); }
  faults::Fault fault_for(const Provider& provider) const;
  /// Null if it is about all of them.
  faults::Match::PathTest path_test(const Provider& provider) const;
};

std::span<const Mode> modes();

}  // namespace mishap::llm
