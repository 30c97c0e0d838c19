#include "bridge/proxy/transfers.h"

#include "bridge/proxy/call.h"
#include "core/host_view.h"
#include "core/parallel.h"
#include "core/task.h"

namespace graft::bridge {
namespace {

constexpr i64 copy_piece = 128 << 10;
constexpr int most_threads = 8;
constexpr i64 wide_window = Connection::wide_size - Channel::window_start;

// A view that the transfer makes for itself.
class Part {
 public:
  template <class PutArguments>
  Part(Command command, graft_array array, PutArguments put_arguments) {
    Call call(command);
    call.put_handle(array);
    put_arguments(call.request());
    call.run();
    handle_ = static_cast<graft_array>(call.take_handle());
  }
  ~Part() { graft_release(handle_); }
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;

  operator graft_array() const { return handle_; }

 private:
  graft_array handle_;
};

void transfer_in_order(graft_array array, const HostView& host, Direction direction);

// Slabs of at most `bytes`. Several are under way, so the host fills one while another crosses the bus.
void transfer_in_slabs(graft_array array, const HostView& host, Direction direction, i64 bytes) {
  const auto axis =
      static_cast<int>(std::ranges::find_if(host.shape, [](i64 size) { return size > 1; }) - host.shape.begin());
  const auto transfer_slab = [&, thread = calling_thread()](i64 begin, i64 end) {
    const OnBehalfOf caller(thread);
    const Part slab(Command::graft_array_slice, array, [&](Writer& request) {
      for (const i64 argument : {i64{axis}, begin, end - begin, i64{1}}) request.put(argument);
    });
    transfer_in_order(slab, host.sliced(axis, begin, end - begin), direction);
  };
  parallel_for(host.shape[axis], bytes / (host.bytes() / host.shape[axis]), transfer_slab, 3);
}

// Returns 0 if it is done, or else the size of the window, which was too small.
i64 try_window(graft_array array, const HostView& host, Direction direction) {
  Call call(direction == Direction::up ? Command::upload_window : Command::download_window);
  call.put_handle(array);
  call.request().put(host.bytes());
  const std::span<std::byte> window =
      call.channel(host.bytes() > Channel::ordinary_size - Channel::window_start).window();
  if (host.bytes() > std::ssize(window)) return std::ssize(window);
  if (direction == Direction::down) {
    expect_parallel_for(static_cast<int>(std::min<i64>(host.bytes() / copy_piece, most_threads)));
    call.run();
  }
  // The GPU itself reads all but a short transfer.
  const Stores stores = host.bytes() < Channel::ordinary_size ? Stores::cached : Stores::streamed;
  const auto copy = [&](i64 begin, i64 end) {
    std::byte* packed = window.data() + begin * host.element_size;
    direction == Direction::up ? host.gather(begin, end - begin, packed, stores)
                               : host.scatter(begin, end - begin, packed);
  };
  parallel_for(host.size(), copy_piece / host.element_size, copy, most_threads);
  if (direction == Direction::up) call.run();
  return 0;
}

void transfer_in_order(graft_array array, const HostView& host, Direction direction) {
  const i64 window = host.bytes() > wide_window ? wide_window : try_window(array, host, direction);
  if (window != 0) transfer_in_slabs(array, host, direction, window);
}

template <class Take>
auto ask(Command command, graft_array array, Take take) {
  Call call(command);
  call.put_handle(array);
  call.run();
  return take(call.reply());
}

}  // namespace

void transfer(graft_array array, std::span<const std::byte> data, std::span<const graft_int64> strides,
              Direction direction) {
  const Type type = ask(Command::graft_array_type, array, [](Reader& reply) { return reply.take<Type>(); });
  const Dims shape = ask(Command::graft_array_shape, array, [](Reader& reply) { return Dims(reply.take_list<i64>()); });
  const HostView host = HostView::checked(data, strides, type, shape, direction == Direction::down);
  if (host.size() == 0) return;
  // The host's memory is walked in its own order, and the device does any reordering.
  const Dims order = axes_by_stride(host.strides);
  if (std::ranges::is_sorted(order)) return transfer_in_order(array, host, direction);
  const Part permuted(Command::graft_array_permute, array,
                      [&](Writer& request) { request.put_list<i32>(std::vector<i32>(order.begin(), order.end())); });
  transfer_in_order(permuted, host.permuted(order), direction);
}

}  // namespace graft::bridge
