// Handles are keys into one table, never addresses, so a stale or made-up one is an error and not a crash.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace graft {
class Context;
}

namespace graft::abi {

struct Entry {
  std::shared_ptr<void> object;
  std::string_view kind;
  Context* context;
};

void* insert_handle(Entry entry);

// Fails unless the handle is live and of that kind.
Entry find_handle(const void* handle, std::string_view kind, std::string_view name);

std::vector<Entry> handles_of(const Context& context);

void release(const void* handle);

// Those of one context, or with null all of them.
void release_handles(const Context* context);

}  // namespace graft::abi
