#include "bridge/message.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"

namespace graft::bridge {

void refuse_malformed() { fail(Status::internal, "a malformed message passed between graft.dll and graft-helper.exe"); }

void Writer::append(std::span<const std::byte> bytes, std::size_t zeros) {
  const std::size_t start = words_.size();
  words_.resize(start + (bytes.size() + zeros + 7) / 8);
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(words_.data() + start));
}

void Writer::put_text(std::span<const char> text) {
  put(text.size() + 1);
  append(std::as_bytes(text), 1);
}

const std::byte* Reader::items(u64 count, u64 size) {
  if (count > 0x7FFFFFFF || (count * size + 7) / 8 > rest_.size() / 8) refuse_malformed();
  const std::byte* start = rest_.data();
  rest_ = rest_.subspan(static_cast<std::size_t>((count * size + 7) / 8 * 8));
  return start;
}

u64 Reader::word() {
  u64 value = 0;
  std::memcpy(&value, items(1, sizeof value), sizeof value);
  return value;
}

std::string_view Reader::take_text() {
  const std::span<const char> text = take_list<char>();
  if (text.empty() || text.back() != '\0') refuse_malformed();
  return {text.data(), text.size() - 1};
}

void Reader::finish() const {
  if (!rest_.empty()) refuse_malformed();
}

}  // namespace graft::bridge
