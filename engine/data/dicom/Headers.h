#pragma once

#include "data/dicom/Attributes.h"
#include "data/formats/DicomHeader.h"

namespace strata::dicom {

data::DicomHeader headerOf(const gdcm::DataSet& file);
std::vector<data::DicomFrame> framesOf(const gdcm::DataSet& file, int count);

} // namespace strata::dicom
