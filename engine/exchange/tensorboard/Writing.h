#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

/// Makes TensorBoard's event files. Each event is a whole record with its checksums and the time of day, added to
/// `bytes`, which the caller appends to the file. So a write that failed can be made again with the same bytes.
namespace strata::tensorboard {

struct Histogram {
    /// Rising, and one more than `counts`: from the smallest value to the largest.
    std::span<const double> edges;
    std::span<const double> counts;
    double sum = 0;
    double sumOfSquares = 0;
};

/// A free name in `folder` that TensorBoard reads after the event files that are there. Makes nothing.
std::filesystem::path newEventFile(const std::filesystem::path& folder);

/// What a file begins with. It makes TensorBoard forget what the folder's earlier files say from `firstStep` on.
void appendStart(std::string& bytes, std::int64_t firstStep);
/// The value is stored as a float.
void appendScalar(std::string& bytes, std::string_view tag, std::int64_t step, double value);
void appendHistogram(std::string& bytes, std::string_view tag, std::int64_t step, const Histogram& histogram);

} // namespace strata::tensorboard
