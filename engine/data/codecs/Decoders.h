#pragma once

#include "data/formats/ImageHeader.h"

#include <opencv2/core/mat.hpp>

/// The cases that OpenCV would misread without a word. Each gives the rows as they are stored, or an empty image.
namespace strata::data {

/// Grey or BGR. Where OpenCV fills damaged parts with grey or noise, this fails. It divides each side by 2, 4 or 8, as
/// far as `shrink` allows, which saves most of the time.
cv::Mat decodeJpeg(std::string_view bytes, int shrink);

/// Two channels of 8 bits.
cv::Mat decodeGreyTiffWithAlpha(std::string_view bytes, const ImageHeader& header);

/// 16 bits of grey, and of alpha if the second channel is that.
cv::Mat decodeDeepGreyTiff(std::string_view bytes, const ImageHeader& header);

/// Keeps libtiff from printing its complaints.
void silenceTiff();

} // namespace strata::data
