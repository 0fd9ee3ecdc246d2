#include "rasch_cj/top_choices.hpp"

#include <cmath>

#include "numeric/constants.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/message.hpp"
#include "ogive/rasch_cj.hpp"
#include "rasch_cj/pairing.hpp"

namespace ogive::rasch_cj {
namespace {

enum class Listing { ballots, doubtful_ballots, subsets, unclear };

/// As Pairing's, were every list completed by the rest of the field.
Numbers standard_scores_as_ballots(const Orders& lists, const Indices& field) {
  Numbers scores(field.back() + 1);
  double unlisted = 0, variance = 0;
  for (std::size_t k = 0; k < lists.size(); ++k) {
    // A list that repeats objects can be longer than the field.
    const auto list = lists[k].first(std::min(lists[k].size(), field.size()));
    const double count = lists.count(k), exposure = exposure_after(list.size(), field.size());
    double spared = 0;
    for (std::size_t place = list.size(); place-- > 0; spared += 1.0 / (field.size() - place))
      scores[list[place]] += count * (1 + spared);
    unlisted -= count * exposure;
    variance += count * (list.size() - exposure) / field.size();
  }
  for (const std::int32_t object : field)
    scores[object] = (scores[object] + unlisted) / std::sqrt(variance);
  return scores;
}

// Under each reading the sum of squares is the score test of equal locations, about twice the gain
// in log-likelihood. By chance alone it is n ± √(2n).
Listing infer_listing(const Orders& lists, const Indices& field) {
  if (lists.objects.size() == lists.size()) return Listing::ballots;
  if (lists.objects.size() == lists.size() * field.size()) return Listing::ballots;
  const Numbers as_ballots = standard_scores_as_ballots(lists, field);
  const Pairing as_subsets({&lists}, as_ballots.size());
  const double ballots = dot(as_ballots, as_ballots);
  double subsets = 0;
  for (const std::int32_t object : field) subsets += square(as_subsets.standard_score(object));
  const double objects = field.size(), chance = std::sqrt(2 * objects);
  const double lead = (ballots - subsets) / chance;
  if (lead < 0.5) return lead < -0.5 ? Listing::subsets : Listing::unclear;
  // Subsets that show some objects more often than others have an order of their own.
  const double explained = square(std::max(as_subsets.agreement(as_ballots), 0.0));
  const double own_order = (subsets - explained - objects) / std::max(2 * chance, explained);
  if (own_order > 2) return Listing::unclear;
  return lead < 1 || own_order > 1 ? Listing::doubtful_ballots : Listing::ballots;
}

}  // namespace

bool reads_as_ballots(const Orders& lists, const Indices& field, std::ptrdiff_t longest, int top_k,
                      std::vector<Note>& notes) {
  const Listing listing = infer_listing(lists, field);
  const std::string ballots = message("top choices among all ", field.size(), " ranked objects");
  constexpr const char* kSubsets = "full rankings of the objects that they list";
  const std::string if_subsets = message(" If they are ", kSubsets, ", leave top_k out.");
  const std::string if_ballots =
      message(" If they are ", ballots, ", give top_k=True (--top-k all on the command line, the ",
              "flag ballots in C), or list the objects passed over with blank ranks.");
  const auto read_as = [&](bool are_ballots, bool is_doubtful) {
    notes.push_back(
        {message("Rankings were read as ", are_ballots ? ballots : kSubsets,
                 is_doubtful ? ", but check that." : ".", are_ballots ? if_subsets : if_ballots),
         is_doubtful});
    return are_ballots;
  };
  if (top_k == kEveryPlace) return read_as(true, listing == Listing::subsets);
  // A reading that top_k does not suggest is doubtful, however clear the data are.
  if (longest < top_k) return read_as(listing == Listing::ballots, listing == Listing::ballots);
  if (listing == Listing::unclear) {
    refuse("top_k is ", top_k, " and no ranking is longer, so the rankings can be read in two ",
           "ways, and the data do not show which is right.", if_subsets, if_ballots);
  }
  return read_as(listing != Listing::subsets, listing != Listing::ballots);
}

}  // namespace ogive::rasch_cj
