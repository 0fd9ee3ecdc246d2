#include "numeric/parallel.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <pthread.h>
#endif
#endif

#include "numeric/message.hpp"
#include "ogive/execution.hpp"

namespace ogive {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kPollInterval = std::chrono::milliseconds(50);

thread_local const Execution* current_execution = nullptr;
thread_local std::optional<Clock::time_point> last_poll;

#ifdef _OPENMP
// A runtime that cannot start a thread ends the process, so absurd requests are capped.
constexpr int kMaxThreads = 256;

// Set while this thread runs a task: the loop's lowest failed task so far, and the thread's own.
thread_local const std::atomic<std::size_t>* first_failure = nullptr;
thread_local std::size_t own_task = 0;

// GNU OpenMP's thread pool does not survive fork: a child that used it would wait for ever.
bool is_forked_child = false;
#ifndef _WIN32
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
#endif

int thread_count() {
  if (is_forked_child || first_failure != nullptr) return 1;
  const int requested = current_execution != nullptr ? current_execution->threads : 0;
  return std::min(requested > 0 ? requested : omp_get_max_threads(), kMaxThreads);
}

void run_on_threads(int threads, std::size_t tasks, void (*run)(const void*, std::size_t),
                    const void* body) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> lowest_failed = tasks;
  std::exception_ptr failure;
  std::mutex failure_mutex;
#pragma omp parallel num_threads(threads)
  {
    first_failure = &lowest_failed;
    while ((own_task = next++) < lowest_failed) {
      try {
        check_interrupt();
        run(body, own_task);
      } catch (...) {
        const std::scoped_lock lock(failure_mutex);
        if (own_task < lowest_failed) {
          lowest_failed = own_task;
          failure = std::current_exception();
        }
      }
    }
    first_failure = nullptr;
  }
  if (failure) std::rethrow_exception(failure);
}
#endif

}  // namespace

ExecutionScope::ExecutionScope(Execution execution)
    : execution_(std::move(execution)), outer_(current_execution) {
  if (execution_.threads < 0) {
    refuse("threads is ", execution_.threads, ". Give a positive number, or leave it out.");
  }
  current_execution = &execution_;
  last_poll.reset();
}

ExecutionScope::~ExecutionScope() { current_execution = outer_; }

void check_interrupt() {
#ifdef _OPENMP
  if (first_failure != nullptr && *first_failure < own_task) throw Interrupted();
#endif
  if (current_execution == nullptr || !current_execution->interrupted) return;
  const Clock::time_point now = Clock::now();
  if (!last_poll) last_poll = now;
  if (now - *last_poll < kPollInterval) return;
  last_poll = now;
  if (current_execution->interrupted()) throw Interrupted();
}

void run_tasks(std::size_t tasks, void (*run)(const void*, std::size_t), const void* body) {
#ifdef _OPENMP
  if (const int threads = tasks > 1 ? thread_count() : 1; threads > 1) {
    run_on_threads(static_cast<int>(std::min<std::size_t>(threads, tasks)), tasks, run, body);
    return;
  }
#endif
  for (std::size_t task = 0; task < tasks; ++task) {
    if (task > 0) check_interrupt();
    run(body, task);
  }
}

}  // namespace ogive
