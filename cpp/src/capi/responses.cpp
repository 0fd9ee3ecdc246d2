#include "capi/handles.hpp"
#include "ogive/execution.hpp"

using namespace ogive;
using namespace ogive::capi;

namespace {

Responses owned(Responses borrowed, const char* const* names) {
  if (names != nullptr) borrowed.set_item_names(copy_texts(names, borrowed.items(), "item_names"));
  // A host that asks for one thread in its options must never see more.
  const ExecutionScope serial({1, {}});
  return borrowed.copy();
}

}  // namespace

ogive_code ogive_responses_dense(const double* answers, size_t persons, size_t items,
                                 const char* const* item_names, ogive_responses** responses) {
  return create(responses, [&] {
    array(answers, persons, "answers");
    return owned(Responses::row_major(answers, persons, items), item_names);
  });
}

ogive_code ogive_responses_sparse(const int64_t* starts, const int32_t* item_indices,
                                  const double* answers, size_t persons, size_t items,
                                  const char* const* item_names, ogive_responses** responses) {
  return create(responses, [&] {
    if (persons > kMaxPersons) refuse("persons is ", persons, "; the limit is ", kMaxPersons, ".");
    const std::span rows = array(starts, persons + 1, "starts");
    const std::size_t count = std::max<std::int64_t>(rows.back(), 0);
    return owned(Responses::sparse(items, {rows, array(item_indices, count, "item_indices"),
                                           array(answers, count, "answers")}),
                 item_names);
  });
}

void ogive_responses_free(ogive_responses* responses) { delete responses; }
