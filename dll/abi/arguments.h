// Checks and converts the arguments of the generated exports, but for handles.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "core/numbers.h"

namespace graft::abi {

struct Choice {
  i32 value;
  const char* constant;
};

i32 read_choice(i32 value, const char* name, std::initializer_list<Choice> choices);
std::string_view read_string(const char* string, const char* name);
std::span<const std::byte> read_bytes(const void* data, i64 length, const char* name);
std::span<std::byte> read_bytes(void* data, i64 length, const char* name);

void check_list(const void* values, i32 count, const char* name);

template <class T>
std::span<const T> read_list(const T* values, i32 count, const char* name) {
  check_list(values, count, name);
  return {values, static_cast<std::size_t>(count)};
}

template <class Enum>
std::vector<Enum> read_choices(const i32* values, i32 count, const char* name, std::initializer_list<Choice> choices) {
  std::vector<Enum> chosen;
  for (const i32 value : read_list(values, count, name))
    chosen.push_back(static_cast<Enum>(read_choice(value, name, choices)));
  return chosen;
}

void check_place(const void* place, const char* name);
void check_room(const void* buffer, i32 capacity, const char* name);
void check_result(const void* out, const void* created);

template <class Value, class T>
void write_value(Value value, T* place) {
  if (place) *place = static_cast<T>(value);
}

// Text that does not fit is cut short, ended with a zero, and reported.
void write_text(std::string_view whole, char* buffer, i32 capacity, i32* length);

void check_capacity(i64 needed, i32 capacity);

template <class List, class T>
void write_list(const List& values, T* buffer, i32 capacity, i32* count) {
  write_value(values.size(), count);
  if (capacity == 0) return;
  check_capacity(static_cast<i64>(values.size()), capacity);
  std::ranges::copy(values, buffer);
}

}  // namespace graft::abi
