#include "support/rig.h"

TEST_CASE("result types are NumPy's", "[types]") {
  const graft_type arrays[] = {GRAFT_U8, GRAFT_I8}, number = GRAFT_F64, unknown = 99;
  graft_type result = 0, operands = 0;
  OK(graft_result_type("add", arrays, 2, nullptr, 0, &result, nullptr));
  CHECK(result == GRAFT_I16);
  OK(graft_result_type("less", arrays, 1, &number, 1, &result, &operands));
  CHECK(result == GRAFT_BOOL);
  CHECK(operands == GRAFT_F64);
  FAILS(graft_result_type("invert", &number, 1, nullptr, 0, &result, nullptr), GRAFT_ERROR_TYPE, "invert");
  FAILS(graft_result_type("add multiply", arrays, 2, nullptr, 0, &result, nullptr), GRAFT_ERROR_ARGUMENT, "NumPy");
  FAILS(graft_result_type("add", &unknown, 1, nullptr, 0, &result, nullptr), GRAFT_ERROR_ARGUMENT, "arrays");
  FAILS(graft_result_type("add", nullptr, 0, nullptr, 0, &result, nullptr), GRAFT_ERROR_ARGUMENT, "empty");
}
