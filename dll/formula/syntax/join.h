// Makes one formula of several that run one after another over one domain. Each keeps the bits that it gives alone.
#pragma once

#include "formula/syntax/syntax.h"

namespace graft::formula {

// What becomes of one name of a part. Each number is -1 where it does not apply.
struct Link {
  int input = -1;             // the name of the whole that it reads, or else
  int passed = -1;            // the result that it reads
  int result = -1;            // what later parts read it as
  int output = -1;            // the name of the whole that it is stored in
  Type type = Type::boolean;  // of the array that it was written to
  u32 collapsed_axes = 0;     // of the output
};

struct JoinedPart {
  const Syntax* syntax;
  std::vector<Link> links = {};  // by name
};

// Whether every element assigns each output, as a whole.
bool can_be_joined(const Syntax& syntax);

Syntax join(std::span<const JoinedPart> parts, int names, int results, const Dims& domain);

}  // namespace graft::formula
