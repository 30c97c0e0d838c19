// What each reducer does, in PTX. A state is a few registers that stand for any number of elements.
#pragma once

#include "formula/plan/plan.h"
#include "gpu/formulas/ptx.h"

namespace graft::gpu {

using State = std::vector<Reg>;

// An element that a thread has in its registers.
struct Sample {
  Reg value, second, valid;
};

inline constexpr int longest_state = 3;

State empty_state(Ptx& ptx, const formula::Reducer& reducer, Type index_type);

// The first sample is valid.
State state_of(const formula::Reducer& reducer, const std::vector<Sample>& samples);

State merged(const formula::Reducer& reducer, const State& a, const State& b);

// Its parts.
std::array<Reg, 2> result_of(const formula::Reducer& reducer, const State& state);

}  // namespace graft::gpu
