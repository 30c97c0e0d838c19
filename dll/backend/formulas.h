#pragma once

#include "backend/context.h"
#include "core/view.h"
#include "formula/graph/instruction.h"

namespace graft {

// Axes of the domain in the order of walking them, merged where they can be. There is at least one.
struct Axes {
  Dims shape;
  std::vector<Dims> strides;  // by stream

  i64 size() const { return shape.product(); }
};

// One pass of a formula, with everything bound. From run to run, only addresses, `setup`'s values and `effort` change.
struct Sweep {
  // What a back end has worked out for it.
  struct Preparation {
    virtual ~Preparation() = default;
  };

  // `inputs` and `outputs` are by symbol, and `setup` holds the values of Plan::setup.
  Sweep(const formula::Pass& pass, const Dims& domain, std::span<const View* const> inputs,
        std::span<const View* const> outputs, std::span<const u64> setup);

  u64 uniform(int number) const { return setup[pass.uniforms[number]]; }
  std::byte* gathered(int number) const { return inputs[pass.gathered[number].symbol]->data; }
  std::byte* data(int stream) const {
    return view_of(pass.streams[stream]) ? view_of(pass.streams[stream])->data : nullptr;
  }

  // The axes that are walked fastest.
  const Axes& inner() const { return reduces_inner ? reduced : kept; }

  const formula::Pass& pass;
  std::span<const View*const> inputs, outputs;
  std::span<const u64> setup;
  formula::Effort effort;
  Axes kept, reduced;  // without reducers, every axis is kept and `reduced` is empty
  bool reduces_inner = false;
  std::unique_ptr<Preparation> preparation;

 private:
  const View* view_of(const formula::Stream& stream) const;
  Dims strides_of(const formula::Stream& stream, const Dims& domain) const;
};

class Formulas : public Family {
 public:
  virtual void prepare(Sweep& sweep) = 0;

  // There is at least one kept element.
  virtual void run(Sweep& sweep) = 0;
};

}  // namespace graft
