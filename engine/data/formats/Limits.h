#pragma once

#include <cstddef>
#include <cstdint>

/// Input past one of these is refused by name, before memory is allocated for it. See docs/limits.md.
namespace strata::data {

constexpr std::int64_t maxImagePixels = 256'000'000;
constexpr std::int64_t maxImageSide = 1'000'000;
constexpr std::int64_t maxImageFileBytes = (std::int64_t{2} << 30) - 1;
/// Of one volume, record or array item.
constexpr std::int64_t maxSampleValues = std::int64_t{1} << 30;
constexpr std::int64_t maxSamples = 1'000'000'000;
/// What one gzip file, one array of an .npz file, or one archive may expand to.
constexpr std::int64_t maxUnpackedBytes = std::int64_t{64} << 30;
constexpr std::int64_t maxArchiveEntries = 100'000;
constexpr std::int64_t maxTableBytes = std::int64_t{1} << 30;
constexpr std::int64_t maxLineBytes = std::int64_t{16} << 20;
/// Of one column of a table. Its rarer values share the input for unseen ones.
constexpr std::size_t maxCategories = 256;
/// A line to predict is squeezed to this many times the input's width.
constexpr int maxLineWidening = 64;
constexpr int maxFolderDepth = 32;

} // namespace strata::data
