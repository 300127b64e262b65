#include "data/dicom/Headers.h"

#include "data/formats/Limits.h"

#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <string>

namespace strata::dicom {
namespace {

namespace tags {
constexpr Tag instanceUid = 0x0008'0018;
constexpr Tag modality = 0x0008'0060;
constexpr Tag patientName = 0x0010'0010;
constexpr Tag patientId = 0x0010'0020;
constexpr Tag birthDate = 0x0010'0030;
constexpr Tag sliceThickness = 0x0018'0050;
constexpr Tag echoNumber = 0x0018'0086;
constexpr Tag spacingBetweenSlices = 0x0018'0088;
constexpr Tag imagerPixelSpacing = 0x0018'1164;
constexpr Tag studyUid = 0x0020'000D;
constexpr Tag seriesUid = 0x0020'000E;
constexpr Tag acquisitionNumber = 0x0020'0012;
constexpr Tag instanceNumber = 0x0020'0013;
constexpr Tag position = 0x0020'0032;
constexpr Tag orientation = 0x0020'0037;
constexpr Tag temporalPosition = 0x0020'0100;
constexpr Tag planePosition = 0x0020'9113;
constexpr Tag planeOrientation = 0x0020'9116;
constexpr Tag samplesPerPixel = 0x0028'0002;
constexpr Tag photometric = 0x0028'0004;
constexpr Tag numberOfFrames = 0x0028'0008;
constexpr Tag rows = 0x0028'0010;
constexpr Tag columns = 0x0028'0011;
constexpr Tag pixelSpacing = 0x0028'0030;
constexpr Tag pixelMeasures = 0x0028'9110;
} // namespace tags

std::uint64_t hashOf(std::string_view text)
{
    return text.empty() ? 0 : XXH3_64bits(text.data(), text.size());
}

/// In lower case, or empty for what anonymisers leave in its place.
std::string identityIn(std::string_view text)
{
    std::string lower;
    for (const unsigned char letter : text) {
        if (letter != '^' && letter != ' ')
            lower += static_cast<char>(std::tolower(letter));
    }
    constexpr std::array<std::string_view, 10> placeholders{"anon",    "anonymous", "anonymized", "anonymised", "none",
                                                            "unknown", "removed",   "patient",    "na",         "n/a"};
    const bool isBlank = lower.find_first_not_of("0x*?-") == std::string::npos;
    return isBlank || std::ranges::count(placeholders, lower) > 0 ? "" : lower;
}

data::Patient patientOf(const gdcm::DataSet& file)
{
    const std::string id = identityIn(textOf(file, tags::patientId));
    const std::string name = identityIn(textOf(file, tags::patientName));
    const std::string_view study = textOf(file, tags::studyUid);
    return {.id = hashOf(id.empty() ? name : id),
            .pseudonym = hashOf(id + '\n' + name + '\n' + std::string(textOf(file, tags::birthDate))),
            .study = hashOf(study.empty() ? textOf(file, tags::seriesUid) : study)};
}

data::DicomFault faultOf(const gdcm::DataSet& file, const data::DicomHeader& header, double frames)
{
    using enum data::DicomFault;
    if (textOf(file, tags::photometric).empty() && header.rows == 0)
        return NoPixels;
    if (header.rows == 0 || header.columns == 0 || (header.channels != 1 && header.channels != 3))
        return Damaged;
    const double values = frames * header.rows * header.columns * header.channels;
    return frames > data::maxDicomFrames || values > data::maxSampleValues ? TooLarge : None;
}

} // namespace

data::DicomHeader headerOf(const gdcm::DataSet& file)
{
    const double frames = std::max(numberOf(file, tags::numberOfFrames, 0, 1), 1.0);
    const bool hasPalette = textOf(file, tags::photometric) == "PALETTE COLOR";
    const std::string_view modality = textOf(file, tags::modality);
    data::DicomHeader header{
        .frames = static_cast<int>(std::min<double>(frames, data::maxDicomFrames)),
        .rows = shortOf(file, tags::rows),
        .columns = shortOf(file, tags::columns),
        .channels = hasPalette ? 3 : std::max(shortOf(file, tags::samplesPerPixel), 1),
        .isDerived = modality == "SEG" || modality == "RTDOSE",
        .series = hashOf(textOf(file, tags::seriesUid)),
        .instance = hashOf(textOf(file, tags::instanceUid)),
        .patient = patientOf(file),
        .rank = {numberOf(file, tags::temporalPosition, 0, 0), numberOf(file, tags::acquisitionNumber, 0, 0),
                 numberOf(file, tags::echoNumber, 0, 0), numberOf(file, tags::instanceNumber, 0, 0)}};
    header.fault = faultOf(file, header, frames);
    return header;
}

std::vector<data::DicomFrame> framesOf(const gdcm::DataSet& file, int count)
{
    const FrameAttributes attributes(file);
    std::vector<data::DicomFrame> frames(count);
    for (int at = 0; at < count; ++at) {
        data::DicomFrame& frame = frames[at];
        // One position for a whole file does not place each of its frames.
        const bool isPlaced = count == 1 || attributes.areForEachFrame();
        for (int axis = 0; axis < 3; ++axis)
            frame.position.at(axis) = isPlaced ? attributes.number(at, tags::planePosition, tags::position, axis) : NAN;
        for (int index = 0; index < 6; ++index)
            frame.directions.at(index) = attributes.number(at, tags::planeOrientation, tags::orientation, index);
        const auto measure = [&](Tag tag, int index, double otherwise) {
            return attributes.number(at, tags::pixelMeasures, tag, index, otherwise);
        };
        frame.spacing = {measure(tags::spacingBetweenSlices, 0, measure(tags::sliceThickness, 0, NAN)),
                         measure(tags::pixelSpacing, 0, numberOf(file, tags::imagerPixelSpacing, 0)),
                         measure(tags::pixelSpacing, 1, numberOf(file, tags::imagerPixelSpacing, 1))};
    }
    return frames;
}

} // namespace strata::dicom
