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

inline constexpr int longest_state = 4;

State empty_state(Ptx& ptx, const formula::Reducer& reducer, Type index_type);

// The first sample is valid.
State state_of(const formula::Reducer& reducer, const std::vector<Sample>& samples);

State merged(const formula::Reducer& reducer, const State& a, const State& b);

// Merging deviations in f64 takes a GeForce as long as reading ten values. So those of f32 values also have a light
// state, in f32: their count, one of them, their mean's distance from that, and their squared deviations. It merges
// like any other, but it is right only while its last field is finite, and only for a few dozen merges in a row.
bool has_light_state(const formula::Reducer& reducer);
State empty_light_state(Ptx& ptx);
State light_state_of(const std::vector<Sample>& samples);
State widened(const State& light);
Reg total(const std::vector<Reg>& values);
Reg is_finite(Reg value);

// Its parts.
std::array<Reg, 2> result_of(const formula::Reducer& reducer, const State& state);

}  // namespace graft::gpu
