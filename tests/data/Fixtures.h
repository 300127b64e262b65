#pragma once

#include "data/Check.h"
#include "data/Loader.h"
#include "support/Support.h"

#include <map>

/// Small files in every format, and short ways to open them.
namespace strata::test {

template <typename Number>
std::string bytesOf(const std::vector<Number>& values)
{
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

/// 0, 1, 2 and so on.
std::vector<float> ramp(int count);

/// `pixels` are grey, RGB or RGBA by their number. `format` is one that Qt writes.
std::string imageBytes(int width, int height, const std::vector<std::uint8_t>& pixels, const char* format = "PNG");
std::string flatImage(int width, int height, int grey, const char* format = "PNG");

std::string npyBytes(std::string_view type, const std::vector<std::int64_t>& sizes, std::string_view values);
std::string idxBytes(const std::vector<int>& sizes, std::string_view values);
/// NIfTI-1 with int16 voxels. `sizes` are i, j and k.
std::string niftiBytes(const std::vector<std::int16_t>& sizes, const std::vector<std::int16_t>& voxels, float slope = 0,
                       float intercept = 0);
std::string gzipped(std::string_view bytes);
std::string zipped(const std::map<std::string, std::string>& members, bool compressed);
std::string recoded(std::string utf8, const char* encoding);

/// Its model gives `output`, whatever the input. `data` is that section's JSON, without its braces.
Experiment experimentIn(const Scratch& scratch, const std::string& data, const Task& task);
Dataset openData(const Scratch& scratch, const std::string& data, const Task& task);

/// A whole split as one batch.
Batch everything(const Dataset& dataset, Split split = Split::Train);
std::string joined(const std::vector<std::string>& texts);

} // namespace strata::test
