#pragma once

#include "data/sources/Task.h"

#include <string>
#include <vector>

/// Data sets name their folders after splits and kinds of file, and such names are no classes.
namespace strata::data {

/// The split of the samples in "train", "test_images", "val2017" or "imagesTr".
std::optional<Split> splitOfFolder(std::string_view name);

/// That of the masks in "labelsTr" or "val_masks".
std::optional<Split> splitOfMaskFolder(std::string_view name);

/// Whether it is "masks", "labelsTr", "ground_truth" or the like.
bool isMaskFolder(std::string_view name);

/// Whether it is a split, or "images", "scans" or the like.
bool isSampleFolder(std::string_view name);

/// Whether folders that lie side by side are the parts of a data set. One name seldom decides: there is a class "train"
/// among vehicles, and a class "mask" among faces.
bool namesPartsOfDataSet(const std::vector<std::string>& folders);

} // namespace strata::data
