#include "formula/plan/print.h"

#include "core/text.h"
#include "formula/functions/maths.h"
#include "formula/graph/evaluate.h"

namespace graft::formula {
namespace {

constexpr std::array<std::string_view, 5> roles{"input", "output", "result", "index", "position"};
constexpr std::array<std::string_view, 5> uses{"read", "read in place", "written", "sum", "maximum"};
constexpr std::array<std::string_view, 8> reducers{"sum",     "product",       "complex product", "minimum",
                                                   "maximum", "first minimum", "first maximum",   "squared deviations"};

template <class Words, class Enum>
std::string_view word_for(const Words& words, Enum value) {
  return words.at(static_cast<std::size_t>(value));
}

std::string detail_of(const Instruction& it) {
  switch (it.op) {
    case Op::constant: return with_scalar(it.type, [&]<class T>(T) { return text(" {}", +from_bits<T>(it.detail)); });
    case Op::maths: return text(" {}", name_of(static_cast<Maths>(it.detail)));
    case Op::saturate: return text(" {}", name_of(static_cast<Type>(it.detail)));
    case Op::extent:
    case Op::table: return text(" {}", it.detail);
    case Op::limb_bits: return "";
    default: break;
  }
  if (it.op > Op::result && !uses_gathered(it.op)) return "";
  return it.detail == 0 ? text(" #{}", it.source) : text(" #{}.{}", it.source, it.detail);
}

std::string to_text(const Code& code) {
  std::string lines;
  int depth = 1;
  for (int at = 0; at < std::ssize(code); ++at) {
    depth -= code[at].op == Op::end ? 1 : 0;
    lines += std::string(2 * static_cast<std::size_t>(depth), ' ') + to_text(code[at], at) + "\n";
    depth += opens_block(code[at].op) ? 1 : 0;
  }
  return lines;
}

std::string to_text(const std::array<int, 2>& values) {
  return values[1] < 0 ? text("%{}", values[0]) : text("%{}, %{}", values[0], values[1]);
}

std::string to_text(const Extent& extent) {
  if (extent.array >= 0) return text("array {}", extent.array);
  return extent.collapsed_axes == 0 ? "the domain" : text("the domain without axes {:#b}", extent.collapsed_axes);
}

std::string to_text(const Pass& pass) {
  std::string lines = text(" over {}{}{}{}{}", to_text(pass.domain),
                           pass.reducers.empty() ? "" : text(", reducing axes {:#b}", pass.reduced_axes),
                           pass.resumes ? ", resuming" : "", pass.is_stencil ? ", a stencil" : "",
                           pass.rounding != Rounding::exact ? ", fusing" : "");
  for (const int earlier : pass.after) lines += text(", after {}", earlier);
  lines += "\n";
  for (int at = 0; const Stream& it : pass.streams)
    lines += text("  stream #{}: {} {} {}\n", at++, word_for(roles, it.role), name_of(it.type), it.source);
  for (int at = 0; const Gathered& it : pass.gathered)
    lines += text("  gathered #{}: {} {} {}\n", at++, word_for(uses, it.use), name_of(it.type), it.array);
  for (int at = 0; const int place : pass.uniforms) lines += text("  uniform #{}: setup %{}\n", at++, place);
  lines += to_text(pass.body);
  for (const Store& it : pass.stores) lines += text("  store #{}: {}\n", it.stream, to_text(it.values));
  for (int at = 0; const Reducer& it : pass.reducers)
    lines += text("  reducer #{}: {} of {}\n", at++, word_for(reducers, it.kind), to_text(it.values));
  lines += to_text(pass.epilogue);
  for (const Store& it : pass.results) lines += text("  store result #{}: {}\n", it.stream, to_text(it.values));
  return lines;
}

}  // namespace

std::string to_text(const Instruction& instruction, int number) {
  std::string line = text("%{} = {} {}{}", number, operation_of(instruction.op).name, name_of(instruction.type),
                          detail_of(instruction));
  for (int at = 0; at < 3 && instruction.operands[at] != -1; ++at)
    line += text("{} %{}", at == 0 ? "" : ",", instruction.operands[at]);
  return line;
}

std::string to_text(const Plan& plan) {
  std::string lines = plan.setup.empty() ? "" : "setup\n" + to_text(plan.setup);
  for (const int size : plan.domain) lines += text("axis of setup %{}\n", size);
  for (const Plan::Temporary& it : plan.temporaries)
    lines += text("temporary {} like {}{}\n", name_of(it.type), to_text(it.extent),
                  it.is_cleared ? ", cleared"
                  : it.is_copy  ? ", copied"
                                : "");
  for (int at = 0; const Pass& pass : plan.passes) lines += text("pass {}", at++) + to_text(pass);
  return plan.in_lines ? lines + "or in lines" + to_text(*plan.in_lines) : lines;
}

}  // namespace graft::formula
