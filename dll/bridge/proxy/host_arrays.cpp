#include "bridge/proxy/host_arrays.h"

#include <map>

#include "core/error.h"

namespace graft::bridge {
namespace {

platform::SharedMemory make_memory(i64 bytes) {
  try {
    return platform::SharedMemory(bytes);
  } catch (const platform::SystemError& error) {
    fail(Status::out_of_memory, "a host array of {} bytes does not fit this process: {}", bytes, error.what());
  }
}

struct Section {
  explicit Section(i64 bytes) : memory(make_memory(bytes)) {}

  ~Section() {
    try {
      const std::shared_ptr<Generation> helper = generation.lock();
      if (!helper) return;
      Writer request;
      request.put(Command::unshare);
      request.put(remote_address);
      helper->connection.exchange(Connection::Lease(helper->connection, 0).channel(), request);
    } catch (const std::exception&) {  // A helper that has ended has unmapped it.
    }
  }

  platform::SharedMemory memory;
  std::weak_ptr<Generation> generation;
  u64 remote_address = 0;
};

using ByHandle = std::map<const void*, std::shared_ptr<Section>>;

struct Sections {
  std::mutex mutex;
  ByHandle by_handle;
};

Sections& sections() {
  static Sections& sections = *new Sections;
  return sections;
}

std::shared_ptr<Section> section_of(const void* array) {
  const std::lock_guard lock(sections().mutex);
  const auto found = sections().by_handle.find(array);
  return found == sections().by_handle.end() ? nullptr : found->second;
}

void* note(void* array, std::shared_ptr<Section> section) {
  const std::lock_guard lock(sections().mutex);
  if (section) sections().by_handle[array] = std::move(section);
  return array;
}

u64 remote_address_of(const void* array) {
  Call call(Command::graft_array_map);
  call.put_handle(array);
  call.run();
  return call.reply().take<u64>();
}

}  // namespace

void* create_host_array(const void* context, Type type, const Dims& shape) {
  const auto section = std::make_shared<Section>(std::max<i64>(checked_bytes(type, shape), 1));
  Call call(Command::share_host_array);
  call.put_handle(context);
  call.request().put(type);
  call.request().put_list<i64>(shape);
  call.request().put(number_of(section->memory.handle()));
  call.run();
  void* array = call.take_handle();
  section->remote_address = call.reply().take<u64>();
  section->generation = call.generation();
  return note(array, section);
}

void* map_host_array(const void* array) {
  const std::shared_ptr<Section> section = section_of(array);
  const u64 offset = remote_address_of(array) - (section ? section->remote_address : 0);
  // An empty view may have no address.
  return section && offset < section->memory.bytes().size() ? section->memory.bytes().data() + offset : nullptr;
}

void* note_view(const void* array, void* view) { return note(view, section_of(array)); }

void forget_handle(const void* handle) {
  ByHandle::node_type forgotten;
  const std::lock_guard lock(sections().mutex);
  forgotten = sections().by_handle.extract(handle);
}

void forget_stale_handles() {
  std::unique_lock lock(sections().mutex);
  const ByHandle known = sections().by_handle;
  lock.unlock();
  for (const auto& [array, section] : known) {
    try {
      remote_address_of(array);
    } catch (const Error& error) {
      // The host may still be reading a lost one, until it releases it.
      if (error.status() == Status::handle) forget_handle(array);
    }
  }
}

}  // namespace graft::bridge
