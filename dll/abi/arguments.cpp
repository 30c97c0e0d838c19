#include "abi/arguments.h"

#include <cstring>
#include <limits>

#include "core/error.h"

namespace graft::abi {
namespace {

constexpr i32 longest_list = 1 << 24;
constexpr std::size_t longest_string = 1 << 20;

}  // namespace

i32 read_choice(i32 value, const char* name, std::initializer_list<Choice> choices) {
  if (std::ranges::count(choices, value, &Choice::value) != 0) return value;
  std::string list;
  for (const Choice& choice : choices)
    list += text("{}{} ({})", list.empty() ? "" : ", ", choice.constant, choice.value);
  fail(Status::argument, "{} is {}, but must be one of {}", name, value, list);
}

std::string_view read_string(const char* string, const char* name) {
  check_place(string, name);
  const std::size_t length = strnlen(string, longest_string);
  if (length == longest_string) fail(Status::limit, "{} is over 1 MiB long; a formula may have 64 KiB", name);
  return {string, length};
}

std::span<const std::byte> read_bytes(const void* data, i64 length, const char* name) {
  return read_bytes(const_cast<void*>(data), length, name);
}

std::span<std::byte> read_bytes(void* data, i64 length, const char* name) {
  const u64 room = std::numeric_limits<std::uintptr_t>::max() - reinterpret_cast<std::uintptr_t>(data);
  if (length < 0 || static_cast<u64>(length) > room) fail(Status::buffer, "{} cannot be {} bytes long", name, length);
  if (length > 0) check_place(data, name);
  return {static_cast<std::byte*>(data), static_cast<std::size_t>(length)};
}

void check_list(const void* values, i32 count, const char* name) {
  if (count < 0) fail(Status::argument, "the length of {} is {}, but must be 0 or more", name, count);
  if (count > longest_list) fail(Status::limit, "{} has {} values, but a list may have 2^24", name, count);
  if (count > 0) check_place(values, name);
}

void check_place(const void* place, const char* name) {
  if (!place) fail(Status::argument, "{} is null", name);
}

void check_room(const void* buffer, i32 capacity, const char* name) {
  if (capacity < 0) fail(Status::argument, "capacity is {}, but must be 0 or more", capacity);
  if (capacity > 0) check_place(buffer, name);
}

void check_result(const void* out, const void* created) {
  if (!out == !created) {
    fail(Status::argument, "out and created are both {}, but exactly one of them must be given", out ? "set" : "null");
  }
}

void check_capacity(i64 needed, i32 capacity) {
  if (needed > capacity) fail(Status::buffer, "capacity is {}, but {} is needed", capacity, needed);
}

void write_text(std::string_view whole, char* buffer, i32 capacity, i32* length) {
  write_value(whole.size(), length);
  if (capacity == 0) return;
  buffer[truncated(whole, capacity - 1).copy(buffer, capacity)] = '\0';
  check_capacity(std::ssize(whole) + 1, capacity);
}

}  // namespace graft::abi
