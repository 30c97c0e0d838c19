#include "formula/source.h"

#include <atomic>
#include <mutex>

#include "core/lru_cache.h"
#include "formula/limits.h"
#include "formula/lower/lower.h"
#include "formula/plan/schedule.h"
#include "formula/plan/verify.h"

namespace graft::formula {
namespace {

// Nothing is made under the lock, so no thread waits for another's compiling.
template <class Key, class Value>
class Shared {
 public:
  template <class Lookup, class Make>
  std::shared_ptr<const Value> get(const Lookup& key, Make make) {
    std::unique_lock lock(mutex_);
    if (std::shared_ptr<const Value> found = cache_.find(key)) return found;
    lock.unlock();
    std::shared_ptr<const Value> made = make();
    lock.lock();
    return cache_.get(
        key, [&] { return made; }, [](const Value& value) { return value.bytes(); });
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    cache_.clear();
  }

  static Shared& instance() {
    static Shared& shared = *new Shared;
    return shared;
  }

 private:
  std::mutex mutex_;
  LruCache<Key, const Value> cache_{8 << 20};
};

using Sources = Shared<std::string, Source>;
using Plans = Shared<std::pair<u64, Signature>, Plan>;

Syntax syntax_of(Parsed parsed) {
  Syntax syntax = inline_calls(std::move(parsed));
  resolve_names(syntax);
  classify_outputs(syntax);
  choose_constants(syntax);
  return syntax;
}

std::string described(const Syntax& syntax, const Signature& signature, const Types& types) {
  std::string lines;
  for (int at = 0; at < std::ssize(syntax.symbols) && lines.size() < longest_text; ++at) {
    const Symbol& symbol = syntax.symbols[at];
    const bool is_bound = at < syntax.externals && signature.bindings[at].kind != BindingClass::Kind::unbound;
    if (symbol.name.starts_with('#') || (!is_bound && !types[at])) continue;
    const bool is_number = is_bound && signature.bindings[at].kind == BindingClass::Kind::number;
    Type type = is_bound ? signature.bindings[at].type : types[at]->kind.type;
    if (is_number && syntax.is_single && !is_integer(type)) type = is_complex(type) ? Type::c64 : Type::f32;
    lines += text("{}: {} {}{}\n", symbol.name, name_of(type),
                  symbol.is_output ? "output"
                  : is_number      ? "number"
                  : is_bound       ? "input"
                                   : "local",
                  is_bound || types[at]->shape.empty() ? "" : " of shape " + graft::to_text(types[at]->shape));
  }
  return lines;
}

std::atomic<u64> serials;

}  // namespace

std::shared_ptr<const Source> Source::of(std::string_view text) {
  if (std::ssize(text) > longest_text)
    fail(Status::limit, "text has {} bytes, but a formula may have 64 KiB", text.size());
  return Sources::instance().get(text, [&] { return std::make_shared<Source>(text); });
}

Source::Source(std::string_view text) : syntax_(syntax_of(parse(text))), text_(text), serial_(++serials) {}

// No text that parses starts with a $, so the key is no formula's.
std::shared_ptr<const Source> Source::around(const Source& model, std::string_view text) {
  return Sources::instance().get(graft::text("${} {}{}", text.size(), text, model.text_),
                                 [&] { return std::make_shared<Source>(model, text); });
}

Source::Source(const Source& model, std::string_view text) : text_(text), has_model_(true), serial_(++serials) {
  Parsed parsed = parse(text);
  define_model(parsed, parse(model.text_), std::ranges::find_if(model.names(), &Symbol::is_output)->name);
  syntax_ = syntax_of(std::move(parsed));
  for (Symbol& symbol : syntax_.symbols)
    symbol.is_trusted = symbol.role == Symbol::Role::external && symbol.name.starts_with(trusted_prefix);
}

Source::Source(Syntax syntax) : syntax_(std::move(syntax)), serial_(++serials) {}

void Source::forget_all() {
  Sources::instance().clear();
  Plans::instance().clear();
}

std::shared_ptr<const Plan> Source::plan(const Signature& signature) const {
  return Plans::instance().get(std::pair(serial_, signature),
                               [&] { return std::make_shared<Plan>(compile(signature)); });
}

Plan Source::compile(const Signature& signature) const {
  const Types types = infer_types(syntax_, signature);
  Graph graph;
  lower(syntax_, signature, types, graph);
  graph.has_model = has_model_;
  differentiate(graph);
  graph.is_joined = syntax_.joined_over.has_value();
  Plan plan = schedule(graph, signature);
  verify(plan);
  plan.names = described(syntax_, signature, types);
  return plan;
}

// The margins are for the lists and the words inside each.
i64 Source::bytes() const {
  return static_cast<i64>(syntax_.nodes.capacity() * (sizeof(Node) + 32) + syntax_.symbols.capacity() * sizeof(Symbol) +
                          syntax_.statements.capacity() * (sizeof(Statement) + 32) + sizeof(Source) + 2 * text_.size());
}

}  // namespace graft::formula
