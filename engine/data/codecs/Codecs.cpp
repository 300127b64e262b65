#include "data/formats/Codecs.h"

#include "data/codecs/Decoders.h"

#include <opencv2/core.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <mutex>

namespace strata::data {
namespace {

void configureOnce()
{
    static std::once_flag once;
    std::call_once(once, [] {
        cv::setNumThreads(0); // The loader has threads of its own.
        cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
        silenceTiff();
    });
}

float whiteOf(const cv::Mat& image)
{
    if (image.depth() == CV_8U)
        return 255;
    return image.depth() == CV_16U ? 65535 : 1;
}

cv::Mat laidOnWhite(const cv::Mat& image, const ImageHeader& header)
{
    const float white = whiteOf(image);
    if (header.transparentGrey && image.channels() == 1)
        return image.clone().setTo(white, image == *header.transparentGrey);
    if (image.channels() % 2 != 0)
        return image;

    // libtiff multiplies 8-bit colours by their alpha as it reads them.
    const bool isPremultiplied =
        header.isPremultiplied || (header.format == ImageFormat::Tiff && image.type() == CV_8UC4);
    std::vector<cv::Mat> planes;
    cv::split(image, planes);
    cv::Mat alpha;
    planes.back().convertTo(alpha, CV_32F, 1 / white);
    planes.pop_back();
    for (cv::Mat& plane : planes) {
        cv::Mat colour;
        plane.convertTo(colour, CV_32F);
        const cv::Mat blended = (isPremultiplied ? colour : cv::Mat(colour.mul(alpha))) + (1 - alpha) * white;
        blended.convertTo(plane, image.depth());
    }
    cv::Mat opaque;
    cv::merge(planes, opaque);
    return opaque;
}

/// A mask's values are never blended. Where nothing was painted it is 0, unless its palette says what lies there.
cv::Mat withoutAlpha(const cv::Mat& mask, const ImageHeader& header)
{
    if (mask.channels() % 2 != 0)
        return mask;
    std::vector<cv::Mat> planes;
    cv::split(mask, planes);
    const cv::Mat alpha = planes.back();
    planes.pop_back();
    cv::Mat opaque;
    cv::merge(planes, opaque);
    if (header.paletteColours == 0)
        opaque.setTo(0, alpha == 0);
    return opaque;
}

cv::Mat upright(cv::Mat image, int orientation)
{
    if (orientation > 4)
        image = image.t();
    constexpr std::array flipCodes{1, -1, 0}; // Left to right, both ways, top to bottom.
    if (const int flip = (orientation - 1) % 4; flip > 0)
        cv::flip(image.clone(), image, flipCodes.at(flip - 1));
    return image;
}

/// In OpenCV's order of colours, and upright.
cv::Mat decode(std::string_view bytes, const ImageHeader& header, int shrink)
{
    if (header.format == ImageFormat::Jpeg)
        return upright(decodeJpeg(bytes, shrink), header.orientation);
    if (header.isDeepGreyTiffWithExtra)
        return upright(decodeDeepGreyTiff(bytes, header), header.orientation);
    if (header.isGreyTiffWithAlpha)
        return upright(decodeGreyTiffWithAlpha(bytes, header), header.orientation);
    const cv::_InputArray encoded(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size()));
    const cv::Mat image = cv::imdecode(encoded, cv::IMREAD_UNCHANGED);
    return header.format == ImageFormat::Tiff ? image : upright(image, header.orientation); // It turns a TIFF itself.
}

void store(const cv::Mat& image, Sample& sample)
{
    sample = {.shape = {image.rows, image.cols, image.channels()},
              .white = whiteOf(image),
              .endsInChannels = true,
              .kind = Sample::Kind::Picture};
    sample.values.resize(image.total() * image.channels());
    cv::Mat values(image.size(), CV_32FC(image.channels()), sample.values.data());
    image.convertTo(values, CV_32F);
    if (image.channels() == 3)
        cv::cvtColor(values, values, cv::COLOR_BGR2RGB);
}

} // namespace

bool strataDecodeImage(std::string_view bytes, const ImageHeader& header, int shrink, Sample& sample)
try {
    configureOnce();
    cv::Mat image = decode(bytes, header, shrink);
    if (image.empty())
        return false;
    if (image.depth() != CV_8U && image.depth() != CV_16U)
        image.convertTo(image, CV_32F);
    image = header.isMask ? withoutAlpha(image, header) : laidOnWhite(image, header);

    if (shrink >= 2) {
        const double factor =
            static_cast<double>(std::max(header.width, header.height)) / shrink / std::max(image.cols, image.rows);
        cv::resize(image, image, {}, factor, factor, cv::INTER_AREA);
    }
    store(image, sample);
    return true;
} catch (const cv::Exception&) {
    return false;
}

bool strataEncodePng(const Sample& picture, std::string& bytes)
try {
    configureOnce();
    cv::Mat image;
    cv::Mat(picture.values)
        .reshape(picture.shape[2], picture.shape[0])
        .convertTo(image, picture.white > 255 ? CV_16U : CV_8U);
    if (image.channels() == 3)
        cv::cvtColor(image, image, cv::COLOR_RGB2BGR);
    std::vector<uchar> encoded;
    const bool isDone = cv::imencode(".png", image, encoded);
    bytes.assign(encoded.begin(), encoded.end());
    return isDone;
} catch (const cv::Exception&) {
    return false;
}

void strataDrawLine(std::string_view text, const LineStyle& style, Sample& sample)
{
    configureOnce();
    constexpr std::array fonts{cv::FONT_HERSHEY_SIMPLEX, cv::FONT_HERSHEY_DUPLEX, cv::FONT_HERSHEY_COMPLEX,
                               cv::FONT_HERSHEY_TRIPLEX};
    const int font = fonts.at(style.font % fonts.size());
    const cv::Size capital = cv::getTextSize("M", font, 1, 1, nullptr);
    const double scale = std::min(style.letterHeight / capital.height, 1.1 * style.pitch / capital.width);
    const int baseline = cvRound((style.height + scale * capital.height * 0.8) / 2);

    cv::Mat image(style.height, style.width, CV_8U, cv::Scalar(style.paper));
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string letter(1, text[at]);
        const double centre = style.margin + (static_cast<double>(at) + 0.5) * style.pitch;
        const int left = cvRound(centre - cv::getTextSize(letter, font, scale, 1, nullptr).width / 2.0);
        cv::putText(image, letter, {left, baseline}, font, scale, style.ink, 1 + style.height / 64, cv::LINE_AA);
    }
    store(image, sample);
}

} // namespace strata::data
