#include "backend/signal.h"
#include "core/error.h"
#include "routines/generated/signal_events.h"
#include "routines/result.h"
#include "routines/signal/lines.h"
#include "routines/transfers.h"

namespace graft::routines {

Array signal_trigger(const Array& input, f64 fire, f64 arm, i64 holdoff, i32 axis, const Array* state,
                     const Array* out) {
  Context& context = input.context();
  check_ordered(input);
  axis = checked_axis(axis, input.rank());
  if (std::isnan(fire) || std::isnan(arm))
    fail(Status::argument, "fire is {} and arm {}, but neither may be NaN", fire, arm);
  if (holdoff < 0) fail(Status::argument, "holdoff is {}, but must be 0 or more", holdoff);
  const Dims state_shape = input.shape.with(axis, 2);
  if (state) {
    dsp::check_state(*state, state_shape, "state");
    if (state->type != Type::i64) fail(Status::type, "state is {}, but must be i64", name_of(state->type));
  }
  const Result result(context, out, Type::boolean, input.shape, {&input, state});
  if (input.empty()) return result.finish();

  const Type type = floating_of(input.type);
  const f64 sign = arm > fire ? -1 : 1;
  const auto level = [&](f64 value) { return sign * (type == Type::f32 ? static_cast<f32>(value) : value); };
  const Array values = packed(input, type), running(context, Type::i64, state_shape);
  if (state)
    copy(*state, running);
  else
    array_fill(running, 0);
  context.use<Signals>()->trigger(dsp::as_real_lines(values, axis), dsp::as_real_lines(result.target(), axis),
                                  dsp::as_real_lines(running, axis), {sign, level(fire), level(arm), holdoff});
  if (state) copy(running, *state);
  return result.finish();
}

}  // namespace graft::routines
