#pragma once

// What persons really scored, to set beside a bank's curves.

#include <cstdint>
#include <span>

#include "ogive/bank.hpp"

namespace ogive {

/// A row per item and a column per band of persons. A mean without answers is NaN.
struct ObservedScores {
  Matrix counts;
  Matrix means;  ///< on the scale of ItemCurves::expected_score
};

/// Column `columns[k]` of the responses holds the answers to the bank's item `items[k]`, coded as
/// in the calibration. `band_of` has each person's band, from 0, or −1 to leave the person out.
ObservedScores observed_scores(const Bank& bank, const Responses& responses,
                               std::span<const std::int32_t> items,
                               std::span<const std::int32_t> columns,
                               std::span<const std::int32_t> band_of, std::size_t bands,
                               const ScoreOptions& options);

}  // namespace ogive
