#include "syscalls/ebpf/automata.hpp"

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace mishap::syscalls {
namespace {

constexpr int kEndOfWanted = -3;
constexpr int kEndOfUnwanted = -4;
constexpr int kBytes = 256;

/// The subset construction. All patterns lie end to end, and a state is the set of places that a text has reached.
class Builder {
 public:
  using Places = std::set<size_t>;

  Builder(const std::vector<Pattern>& wanted, const std::vector<Pattern>& unwanted) {
    for (const auto* patterns : {&wanted, &unwanted}) {
      for (const Pattern& pattern : *patterns) {
        const size_t start = tokens_.size();
        tokens_.insert(tokens_.end(), pattern.begin(), pattern.end());
        tokens_.push_back(patterns == &wanted ? kEndOfWanted : kEndOfUnwanted);
        reach(start, first_);
      }
      if (patterns == &wanted) first_unwanted_ = tokens_.size();
    }
  }

  const Places& first() const { return first_; }

  /// A byte that no place names has the same effect as any other such.
  bool names(const Places& places, int byte) const {
    return std::ranges::any_of(places, [&](size_t place) { return tokens_[place] == byte; });
  }

  Places after(const Places& places, int byte) const {
    Places next;
    for (const size_t place : places) {
      if (tokens_[place] == kAnyRun) reach(place, next);
      if (tokens_[place] == byte || tokens_[place] == kAnyByte) reach(place + 1, next);
    }
    return next;
  }

  bool accepts(const Places& places) const { return names(places, kEndOfWanted) && !names(places, kEndOfUnwanted); }

  /// If no more text can change the answer. Folding these keeps the table small.
  std::optional<unsigned> settled(const Places& places) const {
    const auto ends_in_run = [&](int end) {
      return std::ranges::any_of(places,
                                 [&](size_t place) { return tokens_[place] == kAnyRun && tokens_[place + 1] == end; });
    };
    if (places.empty() || *places.begin() >= first_unwanted_ || ends_in_run(kEndOfUnwanted)) return MishapReject;
    if (*places.rbegin() < first_unwanted_ && ends_in_run(kEndOfWanted)) return MishapAccept;
    return std::nullopt;
  }

 private:
  void reach(size_t place, Places& places) const {
    do places.insert(place);
    while (tokens_[place++] == kAnyRun);
  }

  Pattern tokens_;
  size_t first_unwanted_ = 0;
  Places first_;
};

}  // namespace

Pattern pattern_of_glob(std::string_view glob) {
  Pattern pattern;
  for (const char c : glob) pattern.push_back(c == '*' ? kAnyRun : c == '?' ? kAnyByte : static_cast<unsigned char>(c));
  return pattern;
}

Automata::Automata() : states_(2) {
  std::ranges::fill(states_[MishapAccept].next, MishapAccept);
  states_[MishapAccept].accepts = 1;
}

unsigned Automata::add(const std::vector<Pattern>& wanted, const std::vector<Pattern>& unwanted, bool ignore_case) {
  const Builder builder(wanted, unwanted);
  std::map<Builder::Places, unsigned> known;
  std::vector<decltype(known)::const_iterator> unfinished;
  const auto state_for = [&](Builder::Places places) {
    if (const auto settled = builder.settled(places)) return *settled;
    const auto [entry, is_new] = known.emplace(std::move(places), states_.size());
    if (!is_new) return entry->second;
    if (states_.size() == MishapMostStates)
      throw SetupError("the paths, destinations and apps are too many or too intricate for eBPF mode");
    states_.emplace_back();
    unfinished.emplace_back(entry);
    return entry->second;
  };
  const unsigned first = state_for(builder.first());
  while (!unfinished.empty()) {
    const auto& [places, number] = *unfinished.back();
    unfinished.pop_back();
    MishapState state{.accepts = builder.accepts(places)};
    const unsigned otherwise = state_for(builder.after(places, kBytes));
    for (int byte = 0; byte < kBytes; ++byte) {
      const int seen = ignore_case ? static_cast<unsigned char>(lower(static_cast<char>(byte))) : byte;
      state.next[byte] =
          static_cast<unsigned short>(builder.names(places, seen) ? state_for(builder.after(places, seen)) : otherwise);
    }
    states_[number] = state;
  }
  return first;
}

}  // namespace mishap::syscalls
