#pragma once

#include <gdcmDataSet.h>
#include <gdcmSequenceOfItems.h>

#include <cmath>
#include <string_view>
#include <vector>

namespace strata::dicom {

/// An attribute's group and element, as the standard lists them.
using Tag = std::uint32_t;

/// Empty if it is absent.
std::string_view bytesOf(const gdcm::DataSet& set, Tag tag);
/// Without its padding.
std::string_view textOf(const gdcm::DataSet& set, Tag tag);
/// One of the numbers of a decimal or integer string.
double numberOf(const gdcm::DataSet& set, Tag tag, int index = 0, double otherwise = NAN);
/// One of its unsigned shorts, or 0.
int shortOf(const gdcm::DataSet& set, Tag tag, int index = 0);

/// Finds what holds for a frame: in its own functional groups, in the shared ones, or else in the file as a whole.
class FrameAttributes {
public:
    explicit FrameAttributes(const gdcm::DataSet& file);

    /// `group` is the sequence that holds `tag` in an enhanced file.
    double number(int frame, Tag group, Tag tag, int index = 0, double otherwise = NAN) const;
    bool areForEachFrame() const { return m_perFrame != nullptr; }

private:
    const gdcm::DataSet& m_file;
    gdcm::SmartPointer<gdcm::SequenceOfItems> m_shared;
    gdcm::SmartPointer<gdcm::SequenceOfItems> m_perFrame;
};

} // namespace strata::dicom
