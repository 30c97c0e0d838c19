// Several recorded formulas as one.
//
// They share the domain of the largest. Each array is spread over that, and a formula takes an earlier one's value in
// place of a load where both, so spread, name the same element at every place. Any other meeting in memory forbids it.
#pragma once

#include "routines/pipelines/script.h"

namespace graft::routines::pipelines {

// Whether it is a formula that has the same bits in company, and is light enough to gain by it.
bool can_join(const Step& step);

class Joint {
 public:
  // Nothing if they cannot, or should not, be one.
  static std::optional<Joint> of(std::span<const Step* const> steps);

  // Only what goes to a block that is read later is stored. Nothing if that is no array, or too many.
  std::optional<Step> as_step(const std::vector<bool>& is_read_later) const;

 private:
  // An array as one formula reads or writes it.
  struct Access {
    int step, symbol;
    Operand operand;  // with the domain's rank, unless it is subscripted or a reduction's own result
    View spread;
    u32 missing_axes;  // that the array lacks, of the domain's
    bool is_in_step;   // each element of the domain reaches only its own
    int source = -1;   // of a read: the write whose value it takes
    bool follows_reduction = false, is_overwritten = false;
  };

  bool add(const Step& step, u32 missing_axes);
  bool add_read(const Step& step, int symbol, u32 missing_axes);
  bool add_write(const Step& step, const formula::Plan::Output& output, u32 missing_axes, bool follows_reduction);
  bool is_worth_it() const;

  Dims domain_;
  std::vector<const Step*> steps_;
  std::vector<Access> reads_, writes_;
  bool feeds_back_ = false;  // a reduced value into later work
};

}  // namespace graft::routines::pipelines
