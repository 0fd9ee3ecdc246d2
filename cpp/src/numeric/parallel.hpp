#pragma once

// The one parallel loop. Results are bit-identical for any thread count as long as tasks depend on
// the problem alone, each task writes its own output, and partial sums are added in task order.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "numeric/constants.hpp"

namespace ogive {

/// Throws Interrupted if the caller asked to stop. Cheap; call it in long serial loops.
void check_interrupt();

void run_tasks(std::size_t tasks, void (*run)(const void* body, std::size_t task),
               const void* body);

/// Calls body(task) for each task. One task, or a nested loop, runs serially. If tasks throw, the
/// lowest one's exception is rethrown. Interrupts are checked between tasks.
template <class Body>
void parallel_for(std::size_t tasks, const Body& body) {
  run_tasks(
      tasks,
      [](const void* erased, std::size_t task) { (*static_cast<const Body*>(erased))(task); },
      &body);
}

/// Calls body(first, last) on consecutive ranges of `block` out of `count`.
template <class Body>
void parallel_blocks(std::size_t count, std::size_t block, const Body& body) {
  parallel_for(divide_up(count, block),
               [&](std::size_t task) { body(task * block, std::min(count, (task + 1) * block)); });
}

/// The results of body(first, last), in order, on at most `most_parts` ranges whose length is a
/// multiple of `block`. The caller adds them up.
template <class Body>
auto parallel_parts(std::size_t count, std::size_t block, std::size_t most_parts,
                    const Body& body) {
  const std::size_t length = std::max(block, round_up(divide_up(count, most_parts), block));
  std::vector<decltype(body(count, count))> parts(divide_up(count, length));
  parallel_blocks(count, length, [&](std::size_t first, std::size_t last) {
    parts[first / length] = body(first, last);
  });
  return parts;
}

}  // namespace ogive
