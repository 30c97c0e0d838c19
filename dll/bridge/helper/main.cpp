// graft-helper.exe BUILD HOST SIZE SECTION EVENT EVENT: the engine, in a process of its own. The proxy DLL starts it
// with the address of a first channel, through which it asks for more.
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include "bridge/channel.h"
#include "bridge/helper/window.h"
#include "core/dims.h"

namespace graft::bridge {
namespace {

class Helper {
 public:
  explicit Helper(i64 host) : host_(platform::Process::open(host)) {}

  void open_channel(const Channel::Address& address) {
    std::thread([this](Channel channel) { serve(channel); }, Channel(host_, address)).detach();
  }

  void wait_for_host() const { host_.wait(); }

 private:
  void serve(Channel& channel) {
    Window window(channel.window());
    for (bool open = true; open;) {
      const std::optional<Reader> message = channel.receive(host_);
      if (!message) return;
      channel.send(answer(*message, [&](Command command, Reader& request, Writer& reply) {
        open = command != Command::close_channel;
        if (open) handle(command, request, reply, window);
      }));
    }
  }

  void handle(Command command, Reader& request, Writer& reply, Window& window) {
    switch (command) {
      case Command::open_channel:
        return open_channel({request.take<i64>(), request.take<i64>(), request.take<i64>(), request.take<i64>()});
      case Command::upload_window:
      case Command::download_window: {
        auto* const array = request.take<graft_array>();
        return window.transfer(array, request.take<u64>(), command == Command::upload_window);
      }
      case Command::share_host_array: return share_host_array(request, reply);
      case Command::unshare: {
        const std::lock_guard lock(mutex_);
        shared_.erase(request.take<std::byte*>());
        return;
      }
      // The proxy turns the address into its own.
      case Command::graft_array_map: {
        void* address = nullptr;
        succeed(graft_array_map(request.take<graft_array>(), &address));
        return reply.put(address);
      }
      default: return dispatch(command, request, reply);
    }
  }

  void share_host_array(Reader& request, Writer& reply) {
    auto* const context = request.take<graft_context>();
    const auto type = request.take<Type>();
    const Dims shape(request.take_list<i64>());
    if (std::ranges::count(all_types, type) == 0) refuse_malformed();
    platform::SharedMemory memory(host_.copy_handle(request.take<i64>()), std::max<i64>(checked_bytes(type, shape), 1));
    std::byte* address = memory.bytes().data();
    graft_array array = nullptr;
    succeed(
        graft_array_wrap_host(context, address, static_cast<graft_type>(type), shape.begin(), shape.size(), &array));
    reply.put(array);
    reply.put(address);
    const std::lock_guard lock(mutex_);
    shared_.emplace(address, std::move(memory));
  }

  platform::Process host_;
  std::mutex mutex_;
  std::map<std::byte*, platform::SharedMemory> shared_;
};

u32 run(std::span<char*> arguments) {
  platform::become_background_process();
  if (arguments.size() != 7 || std::string_view(arguments[1]) != build_id) return exit_of_other_build;
  const auto number = [&](int at) { return std::strtoll(arguments[at], nullptr, 10); };
  try {
    Helper& helper = *new Helper(number(2));  // Its threads run to the end of the process.
    helper.open_channel({number(3), number(4), number(5), number(6)});
    helper.wait_for_host();
    return 0;
  } catch (const std::exception&) {
    return 1;
  }
}

}  // namespace
}  // namespace graft::bridge

int main(int count, char** arguments) {
  graft::platform::end_process(graft::bridge::run({arguments, static_cast<std::size_t>(count)}));
}
