#pragma once

#include "backend/context.h"
#include "core/view.h"
#include "formula/plan/plan.h"

namespace graft {

// Axes of the domain in the order of walking them, merged where they can be. There is at least one.
struct Axes {
  Dims shape;
  std::vector<Dims> strides;  // by stream

  i64 size() const { return shape.product(); }
};

// One pass of a formula, with everything bound. From run to run, only addresses, `setup`'s values and `work` change.
struct BoundPass {
  // What a back end has worked out for it.
  struct Preparation {
    virtual ~Preparation() = default;
  };

  // `inputs` and `outputs` are by array, and `setup` holds the values of Plan::setup.
  BoundPass(const formula::Pass& pass, const Dims& domain, std::span<const View* const> inputs,
            std::span<const View* const> outputs, std::span<const u64> setup);

  u64 uniform(int number) const { return setup[pass.uniforms[number]]; }
  const View& gathered(int number) const { return *inputs[pass.gathered[number].array]; }
  const View* view_of(const formula::Stream& stream) const;
  std::byte* data(int stream) const {
    return view_of(pass.streams[stream]) ? view_of(pass.streams[stream])->data : nullptr;
  }

  // The axes that are walked fastest.
  const Axes& inner() const { return reduces_inner ? reduced : kept; }

  const formula::Pass& pass;
  std::span<const View*const> inputs, outputs;
  std::span<const u64> setup;
  formula::Work work;
  Axes kept, reduced;  // without reducers, every axis is kept and `reduced` is empty
  bool reduces_inner = false;
  std::unique_ptr<Preparation> preparation;

 private:
  Dims strides_of(const formula::Stream& stream, const Dims& domain) const;
};

class Formulas : public Family {
 public:
  // Whether it can run this pass, which is in lines.
  virtual bool holds_lines(const BoundPass& bound) const = 0;

  virtual void clear(std::byte* memory, i64 bytes) = 0;
  virtual void prepare(BoundPass& bound) = 0;

  // There is at least one kept element.
  virtual void run(BoundPass& bound) = 0;
};

}  // namespace graft
