#include "numeric/parallel.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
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

/// OpenMP ends the process if it cannot start a thread, as under a limit on memory or processes. So
/// they are tried first, and if any fails only a quarter are used, which leaves room for the work.
int threads_to_add(int wanted) {
  std::mutex gate;
  std::vector<std::thread> trial;
  trial.reserve(wanted);
  std::unique_lock closed(gate);
  try {
    while (std::ssize(trial) < wanted)
      trial.emplace_back([&] { const std::scoped_lock pass(gate); });
  } catch (const std::exception&) {
    wanted = static_cast<int>(trial.size() / 4);
  }
  closed.unlock();
  for (std::thread& thread : trial) thread.join();
  return wanted;
}

/// How many threads one caller's loops use. A loop cannot end until each of its threads has had a
/// turn on a core, so where other work fills the cores it waits milliseconds for microseconds of
/// work. The team is then halved for a while, which changes no result.
class Team {
 public:
  struct Plan {
    int threads;
    Clock::time_point until;  ///< when to ask again
  };

  Plan plan(int requested, std::size_t tasks) {
    if (Clock::now() >= until_) {
      most_ = kMaxThreads;
      until_ = Clock::time_point::max();
    }
    // GNU OpenMP ends the threads that a loop leaves out, and starting them again is slow.
    const std::size_t useful = std::max<std::size_t>(tasks, started_);
    int threads = static_cast<int>(std::min<std::size_t>(std::min(requested, most_), useful));
    if (threads > started_) {
      const int possible = started_ + threads_to_add(threads - started_);
      if (possible < threads) restrain(possible, kLongestRestraint);
      threads = possible;
    }
    return {threads, until_};
  }

  /// `lost` is how much longer the loop took than its tasks would have taken in a row.
  void review(int threads, Clock::duration lost) {
    if (threads == 1 || std::exchange(started_, threads) < threads || lost < kStall) return;
    restrain(threads / 2, std::min<Clock::duration>(kPatience * lost, kLongestRestraint));
  }

 private:
  void restrain(int threads, Clock::duration time) {
    most_ = threads;
    until_ = Clock::now() + time;
  }

  static constexpr auto kStall = std::chrono::microseconds(500);
  static constexpr auto kLongestRestraint = std::chrono::milliseconds(500);
  static constexpr int kPatience = 40;

  int started_ = 1;
  int most_ = kMaxThreads;
  Clock::time_point until_ = Clock::time_point::max();
};

thread_local Team team;

void run_on_threads(int requested, std::size_t tasks, void (*run)(const void*, std::size_t),
                    const void* body) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> lowest_failed = tasks;
  std::exception_ptr failure;
  std::mutex failure_mutex;
  while (next < lowest_failed) {
    const Team::Plan plan = team.plan(requested, tasks - next);
    const Clock::time_point start = Clock::now();
    Clock::rep worked = 0;
#pragma omp parallel num_threads(plan.threads) reduction(+ : worked)
    {
      first_failure = &lowest_failed;
      const Clock::time_point arrival = Clock::now();
      Clock::time_point now = arrival;
      for (; now < plan.until && (own_task = next++) < lowest_failed; now = Clock::now()) {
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
      worked += (now - arrival).count();
      first_failure = nullptr;
    }
    team.review(plan.threads, Clock::now() - start - Clock::duration(worked));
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
    run_on_threads(threads, tasks, run, body);
    return;
  }
#endif
  for (std::size_t task = 0; task < tasks; ++task) {
    if (task > 0) check_interrupt();
    run(body, task);
  }
}

}  // namespace ogive
