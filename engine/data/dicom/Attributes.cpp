#include "data/dicom/Attributes.h"

#include <charconv>
#include <cstring>

namespace strata::dicom {
namespace {

constexpr std::string_view padding(" \0", 2);

gdcm::SmartPointer<gdcm::SequenceOfItems> sequenceOf(const gdcm::DataSet& set, Tag tag)
{
    const gdcm::DataElement& element = set.GetDataElement(gdcm::Tag(tag));
    return element.IsEmpty() ? nullptr : element.GetValueAsSQ();
}

const gdcm::DataSet* itemOf(const gdcm::SequenceOfItems* sequence, std::size_t index)
{
    return sequence && index < sequence->GetNumberOfItems() ? &sequence->GetItem(index + 1).GetNestedDataSet()
                                                            : nullptr;
}

} // namespace

std::string_view bytesOf(const gdcm::DataSet& set, Tag tag)
{
    const gdcm::ByteValue* value = set.GetDataElement(gdcm::Tag(tag)).GetByteValue();
    return value && value->GetPointer() ? std::string_view(value->GetPointer(), value->GetLength())
                                        : std::string_view();
}

std::string_view textOf(const gdcm::DataSet& set, Tag tag)
{
    std::string_view text = bytesOf(set, tag);
    text = text.substr(0, text.find_last_not_of(padding) + 1);
    return text.substr(std::min(text.find_first_not_of(padding), text.size()));
}

double numberOf(const gdcm::DataSet& set, Tag tag, int index, double otherwise)
{
    std::string_view text = textOf(set, tag);
    for (; index > 0; --index)
        text.remove_prefix(std::min(text.find('\\'), text.size() - 1) + 1);
    text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
    double number = NAN;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return std::isfinite(number) ? number : otherwise;
}

int shortOf(const gdcm::DataSet& set, Tag tag, int index)
{
    const std::string_view bytes = bytesOf(set, tag);
    std::uint16_t value = 0;
    if (bytes.size() >= (index + 1) * sizeof value)
        std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
    return value;
}

FrameAttributes::FrameAttributes(const gdcm::DataSet& file)
    : m_file(file), m_shared(sequenceOf(file, 0x5200'9229)), m_perFrame(sequenceOf(file, 0x5200'9230))
{
}

double FrameAttributes::number(int frame, Tag group, Tag tag, int index, double otherwise) const
{
    for (const gdcm::DataSet* groups : {itemOf(m_perFrame, frame), itemOf(m_shared, 0)}) {
        const gdcm::SmartPointer<gdcm::SequenceOfItems> sequence = groups ? sequenceOf(*groups, group) : nullptr;
        if (const gdcm::DataSet* item = itemOf(sequence, 0); item && !textOf(*item, tag).empty())
            return numberOf(*item, tag, index, otherwise);
    }
    return numberOf(m_file, tag, index, otherwise);
}

} // namespace strata::dicom
