#include "core/error.h"
#include "core/overlap.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

bool is_on_gpu(const Array& array) { return array.context().is_gpu() && !array.is_host(); }

// Between arrays of one type and shape, of which one at least is a host array or in another context.
void move_elements(const Array& source, const Array& destination) {
  const bool source_leads = is_on_gpu(source) ? !is_on_gpu(destination) : !is_on_gpu(destination) && !source.is_host();
  const Array& leader = source_leads ? source : destination;
  const Array& follower = source_leads ? destination : source;
  Context& context = leader.context();
  const bool background = follower.is_packed() && (follower.is_host() || is_on_gpu(follower));
  Context& other = follower.context();
  const auto move = [&] {
    if (background) return context.copy_bytes(destination.data, source.data, source.bytes());
    // Threads of the host touch the follower, so earlier copies of it must be over.
    other.wait();
    source_leads ? download(source, host_view_of(destination)) : upload(destination, host_view_of(source));
  };
  if (&context == &other) return move();

  // No other call may come between the steps. A GPU's turn is left out where it would be held through a wait.
  std::unique_lock first(context.queue(), std::defer_lock);
  std::unique_lock second(other.queue(), std::defer_lock);
  if (context.is_gpu() != other.is_gpu()) {
    (context.is_gpu() ? second : first).lock();
  } else if (background || !context.is_gpu()) {
    std::lock(first, second);
  }
  context.queue_after(other);
  move();
  other.queue_after(context);
}

// Whether move_elements can take the array as it is: only host arrays may have gaps.
bool is_movable(const Array& array, Type type, const Dims& shape) {
  return array.type == type && array.shape == shape && (array.is_host() || array.is_packed());
}

}  // namespace

void copy(const Array& source, const Array& destination) {
  if (broadcast_shapes(source.shape, destination.shape) != destination.shape) {
    fail(Status::shape, "source has shape {}, which does not broadcast to the destination's {}", to_text(source.shape),
         to_text(destination.shape));
  }
  check_out(&destination, source.type, destination.shape, "destination");
  if (destination.empty()) return;
  // By way of f32, a NaN would lose its bits.
  if (source.type == Type::f16 && destination.type == Type::f16) {
    return copy(array_reinterpret(source, Type::u16), array_reinterpret(destination, Type::u16));
  }
  if (&source.context() == &destination.context() && !source.is_host() && !destination.is_host()) {
    const Queue::Turn turn(source.context().queue());
    if (source.type != destination.type || !same_elements(source, destination))
      evaluate("source", {{"source", source}}, &destination);
    return;
  }
  // Otherwise bytes move as they are, and any conversion or reordering is a step of its own, on a device.
  const auto by_way_of = [&](const Array& between) {
    copy(source, between);
    copy(between, destination);
  };
  const Array& form = destination.is_host() && !source.is_host() ? destination : source;
  if (!is_movable(source, form.type, form.shape)) return by_way_of({source.context(), form.type, form.shape});
  if (!is_movable(destination, form.type, form.shape) || (source.is_host() && destination.is_host())) {
    return by_way_of({destination.context(), form.type, form.shape});
  }
  move_elements(source, destination);
}

}  // namespace graft::routines
