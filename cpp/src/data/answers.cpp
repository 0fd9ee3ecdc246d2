#include "data/answers.hpp"

#include <numeric>

#include "data/blocks.hpp"

namespace ogive {

Answers code_answers(const Responses& responses, std::span<const Coding> codings) {
  const Reading reading{.codings = codings};
  Answers answers;
  answers.starts.assign(responses.persons() + 1, 0);
  for_each_block(responses, reading, [&](const AnswerBlock& block) {
    std::ranges::copy(block.answered, answers.starts.begin() + block.first + 1);
  });
  std::partial_sum(answers.starts.begin(), answers.starts.end(), answers.starts.begin());
  answers.items.resize(answers.starts.back());
  answers.categories.resize(answers.starts.back());
  for_each_block(responses, reading, [&](const AnswerBlock& block) {
    for (std::size_t i = 0; i < block.rows; ++i) {
      std::int32_t* items = answers.items.data() + answers.starts[block.first + i];
      Category* categories = answers.categories.data() + answers.starts[block.first + i];
      const Category* category = block.categories(0) + i;
      const std::int32_t* item = block.items.data();
      // A missing answer is written too, and overwritten by the next: no branch to mispredict.
      for (std::int32_t kept = 0, count = block.answered[i]; kept < count;
           category += block.stride) {
        items[kept] = *item++;
        categories[kept] = *category;
        kept += *category != kMissing;
      }
    }
  });
  return answers;
}

}  // namespace ogive
