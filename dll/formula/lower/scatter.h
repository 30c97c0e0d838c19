// Writes that several elements may make to one place. The order in which they arrive differs from run to run, so each
// kind is put in terms of integer sums and maxima, for which order does not matter.
#pragma once

#include "formula/functions/sampling.h"
#include "formula/lower/workshop.h"

namespace graft::formula {

class Scatter {
 public:
  // `kind` is that of all the values that the output gets.
  Scatter(const Workshop& work, int symbol, Kind kind);

  void write(std::span<const Value> subscripts, const Value& value);

  // Adds the stage that brings what was gathered into the output.
  void finish();

 private:
  // The temporaries of a real sum: the largest exponent, and the sum's digits below that, highest first.
  struct RealSum {
    Gathered exponent;
    std::vector<Gathered> limbs;
  };

  Gathered temporary(Type type, Gathered::Use use) const;
  void accumulate(const Gathered& array, const Location& place, Term value, Stage::Phase phase) const;
  Term gather(const Gathered& array, const Location& place) const;
  Term total(const Gathered& array) const;
  Term limb_bits() const;

  void add_real(const RealSum& sum, const Location& place, Term value) const;
  Term real_total(const RealSum& sum) const;
  Term key_of(const Value& value) const;
  Value value_of(Term key) const;
  Value updated(const Value& old) const;

  const Workshop& work_;
  Builder& builder_;
  int symbol_;
  Kind kind_;
  Type type_;  // of the output
  Statement::Update update_;
  std::vector<RealSum> real_sums_;  // by part
  Gathered single_ = {};            // for all else: the integer sum, the extreme's key, or the last writer
};

// To a place that no other element writes.
void put(const Workshop& work, int symbol, const Location& place, const Value& value);

// As a store to an array of that type leaves it.
Value stored_in(const Symbol& output, Type type, const Value& value);

}  // namespace graft::formula
