// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#include "abi/arguments.h"
#include "abi/guard.h"
#include "abi/handles.h"
#include "graft.h"
#include "routines/formula.h"

using namespace graft;
using namespace graft::abi;

graft_status GRAFT_CALL graft_formula_create(graft_context context, const char* text, graft_formula* created) {
  return guard("graft_formula_create", [&] {
    Handles handles(Contexts::one);
    auto&& context_ = handles.object<Context>(context, "context", "context");
    auto&& text_ = read_string(text, "text");
    check_place(created, "created");
    auto created_ = routines::formula_create(context_, text_);
    write_handle(std::move(created_), created, "formula");
  });
}

graft_status GRAFT_CALL graft_formula_inputs(graft_formula formula, char* buffer, graft_int32 capacity, graft_int32* length) {
  return guard("graft_formula_inputs", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    check_room(buffer, capacity, "buffer");
    auto buffer_ = formula_.input_names();
    write_text(buffer_, buffer, capacity, length);
  });
}

graft_status GRAFT_CALL graft_formula_outputs(graft_formula formula, char* buffer, graft_int32 capacity, graft_int32* length) {
  return guard("graft_formula_outputs", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    check_room(buffer, capacity, "buffer");
    auto buffer_ = formula_.output_names();
    write_text(buffer_, buffer, capacity, length);
  });
}

graft_status GRAFT_CALL graft_formula_set_array(graft_formula formula, const char* name, graft_array array) {
  return guard("graft_formula_set_array", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    auto&& name_ = read_string(name, "name");
    auto&& array_ = handles.optional_array(array, "array");
    formula_.set_array(name_, array_);
  });
}

graft_status GRAFT_CALL graft_formula_set_integer(graft_formula formula, const char* name, graft_int64 value) {
  return guard("graft_formula_set_integer", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    auto&& name_ = read_string(name, "name");
    auto&& value_ = value;
    formula_.set_integer(name_, value_);
  });
}

graft_status GRAFT_CALL graft_formula_set_number(graft_formula formula, const char* name, double value) {
  return guard("graft_formula_set_number", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    auto&& name_ = read_string(name, "name");
    auto&& value_ = value;
    formula_.set_number(name_, value_);
  });
}

graft_status GRAFT_CALL graft_formula_set_complex(graft_formula formula, const char* name, double real, double imaginary) {
  return guard("graft_formula_set_complex", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    auto&& name_ = read_string(name, "name");
    auto&& real_ = real;
    auto&& imaginary_ = imaginary;
    formula_.set_complex(name_, real_, imaginary_);
  });
}

graft_status GRAFT_CALL graft_formula_prepare(graft_formula formula) {
  return guard("graft_formula_prepare", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    formula_.prepare();
  });
}

graft_status GRAFT_CALL graft_formula_run(graft_formula formula) {
  return guard("graft_formula_run", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    formula_.run();
  });
}

graft_status GRAFT_CALL graft_formula_get_array(graft_formula formula, const char* name, graft_array* created) {
  return guard("graft_formula_get_array", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    auto&& name_ = read_string(name, "name");
    check_place(created, "created");
    auto created_ = formula_.get_array(name_);
    write_handle(std::move(created_), created, "array");
  });
}

graft_status GRAFT_CALL graft_formula_apply(graft_formula formula, const graft_array* inputs, graft_int32 input_count, graft_array out, graft_array* created) {
  return guard("graft_formula_apply", [&] {
    Handles handles(Contexts::one);
    auto&& formula_ = handles.object<routines::Formula>(formula, "formula", "formula");
    auto&& inputs_ = handles.arrays(inputs, "inputs", input_count);
    auto&& out_ = handles.optional_array(out, "out");
    check_result(out, created);
    auto created_ = formula_.apply(inputs_, out_);
    write_handle(std::move(created_), created, "array");
  });
}
