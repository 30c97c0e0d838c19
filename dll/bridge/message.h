// What passes between the proxy and the helper: a sequence of 8-byte words, the same for 32- and 64-bit processes.
// A list or a text is its length and then its bytes, padded to whole words. A request starts with its Command, whose
// upper half is the calling thread. A reply starts with a status, and goes on with the results or the error's text.
#pragma once

#include <bit>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "bridge/generated/commands.h"
#include "core/numbers.h"

namespace graft::bridge {

inline constexpr i32 longest_text = 64 << 20;

[[noreturn]] void refuse_malformed();

class Writer {
 public:
  Writer() { words_.reserve(16); }

  template <class T>
  void put(T value) {
    if constexpr (std::is_pointer_v<T>) {
      words_.push_back(reinterpret_cast<std::uintptr_t>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      words_.push_back(std::bit_cast<u64>(value));
    } else {
      words_.push_back(static_cast<u64>(value));
    }
  }

  template <class T>
  void put_list(std::span<const T> values) {
    put(values.size());
    append(std::as_bytes(values), 0);
  }

  // With a closing zero.
  void put_text(std::span<const char> text);

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(words_)); }

 private:
  void append(std::span<const std::byte> bytes, std::size_t zeros);

  std::vector<u64> words_;
};

// Trusts nothing: whatever would reach outside the message is refused.
class Reader {
 public:
  explicit Reader(std::span<const std::byte> message = {}) : rest_(message) {}

  template <class T>
  T take() {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(static_cast<std::uintptr_t>(word()));
    } else if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(word());
    } else {
      return static_cast<T>(word());
    }
  }

  template <class T>
  std::span<const T> take_list() {
    const u64 count = word();
    return {reinterpret_cast<const T*>(items(count, sizeof(T))), static_cast<std::size_t>(count)};
  }

  // A zero follows it.
  std::string_view take_text();

  void finish() const;

 private:
  u64 word();
  const std::byte* items(u64 count, u64 size);

  std::span<const std::byte> rest_;
};

}  // namespace graft::bridge
