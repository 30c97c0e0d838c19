// A value of the language: its kind, and the terms that compute it.
#pragma once

#include "formula/graph/builder.h"
#include "formula/types/kind.h"

namespace graft::formula {

struct Value {
  Kind kind{Type::boolean};
  Term real = {};
  Term imaginary = {};  // only if the kind is complex

  // A power of integer numbers may be a fraction, or wrap. Where `is_exact` is false, a real meets this f64 instead.
  Term as_real = {}, is_exact = {};

  Type type() const { return kind.type; }
};

// To a kind that holds the value: one from common(), floating() or arithmetic().
Value promoted(const Value& value, Kind kind);

// To an element type, as a store does: rounded to even and saturated.
Value converted(const Value& value, Type type);

// What `make` gives for each part.
template <class Make>
Value each_part(const Value& value, Make make) {
  const Term real = make(value.real);
  return {value.kind, real, value.imaginary ? make(value.imaginary) : Term()};
}

Value zero_of(Builder& builder, Kind kind);

// Whether it is an integer that holds a negative value, which one of an unsigned kind can until it is stored.
Term is_negative_integer(const Value& value);

Term is_true(const Value& value);

// Fail, naming the operation, unless the value is of that sort.
void require_integer(const Value& value, std::string_view operation);
void require_not_complex(const Value& value, std::string_view operation);

}  // namespace graft::formula
