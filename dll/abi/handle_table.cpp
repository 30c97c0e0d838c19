#include "abi/handle_table.h"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "abi/key_ring.h"
#include "core/error.h"

namespace graft::abi {
namespace {

using Entries = std::unordered_map<Key, Entry>;

// Objects are destroyed after the lock is let go, since that can wait for a device.
struct Table {
  std::mutex mutex;
  Entries entries;
  KeyRing keys;
};

Table& table() {
  static Table& table = *new Table;
  return table;
}

[[noreturn]] void fail_stale(const void* handle, std::string_view name) {
  fail(Status::handle, "{} ({:#x}) is not a live handle: it was released or its context closed, or it never was one",
       name, reinterpret_cast<Key>(handle));
}

}  // namespace

void* insert_handle(Entry entry) {
  const std::lock_guard lock(table().mutex);
  Entries& entries = table().entries;
  const Key key = table().keys.take([&](Key taken) { return entries.contains(taken); });
  entries.emplace(key, std::move(entry));
  return reinterpret_cast<void*>(key);
}

Entry find_handle(const void* handle, std::string_view kind, std::string_view name) {
  if (!handle) fail(Status::handle, "{} is null, but must be a graft_{}", name, kind);
  const std::lock_guard lock(table().mutex);
  const auto found = table().entries.find(reinterpret_cast<Key>(handle));
  if (found == table().entries.end()) fail_stale(handle, name);
  if (found->second.kind != kind) {
    fail(Status::handle, "{} is a graft_{}, but must be a graft_{}", name, found->second.kind, kind);
  }
  return found->second;
}

std::vector<Entry> handles_of(const Context& context) {
  std::vector<Entry> found;
  const std::lock_guard lock(table().mutex);
  for (const auto& [key, entry] : table().entries) {
    if (entry.context == &context) found.push_back(entry);
  }
  return found;
}

void release(const void* handle) {
  if (!handle) return;
  Entries::node_type released;
  const std::lock_guard lock(table().mutex);
  released = table().entries.extract(reinterpret_cast<Key>(handle));
  if (released) return;
  table().keys.release(reinterpret_cast<Key>(handle));
  fail_stale(handle, "handle");
}

void release_handles(const Context* context) {
  Entries released;
  const std::lock_guard lock(table().mutex);
  Entries& entries = table().entries;
  released.reserve(entries.size());
  for (auto entry = entries.begin(); entry != entries.end();) {
    const auto current = entry++;
    if (context && current->second.context != context) continue;
    table().keys.reserve(current->first);
    released.insert(entries.extract(current));
  }
  if (entries.empty()) entries = Entries();  // with its buckets
}

}  // namespace graft::abi
