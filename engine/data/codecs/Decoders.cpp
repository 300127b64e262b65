#include "data/codecs/Decoders.h"

#include <opencv2/core.hpp>
#include <tiffio.hxx>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstdio>
#include <memory>
#include <sstream>

// It needs <cstdio> before it.
#include <jpeglib.h>

#include <jerror.h>

namespace strata::data {
namespace {

class JpegReader {
public:
    JpegReader()
    {
        m_state.err = jpeg_std_error(&m_errors);
        m_state.client_data = this;
        m_errors.error_exit = fail;
        m_errors.emit_message = [](j_common_ptr state, int /*level*/) {
            // Cameras earn other warnings, such as for spare bytes, with pictures that are whole.
            for (const int damage : {JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_JPEG_EOF, JWRN_MUST_RESYNC}) {
                if (state->err->msg_code == damage)
                    fail(state);
            }
        };
    }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;
    ~JpegReader() { jpeg_destroy_decompress(&m_state); }

    /// libjpeg fails by jumping back here, so this function holds nothing that has a destructor.
    bool read(std::string_view bytes, unsigned reduction, cv::Mat& image)
    {
        if (setjmp(m_failure) != 0)
            return false;
        jpeg_create_decompress(&m_state);
        jpeg_mem_src(&m_state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
        jpeg_read_header(&m_state, TRUE);
        m_state.scale_denom = reduction;
        if (m_state.out_color_space == JCS_RGB)
            m_state.out_color_space = JCS_EXT_BGR;
        jpeg_start_decompress(&m_state);
        image.create(static_cast<int>(m_state.output_height), static_cast<int>(m_state.output_width),
                     CV_8UC(m_state.output_components));
        for (int y = 0; y < image.rows; ++y) {
            JSAMPROW row = image.ptr(y);
            jpeg_read_scanlines(&m_state, &row, 1);
        }
        return true;
    }

private:
    [[noreturn]] static void fail(j_common_ptr state)
    {
        std::longjmp(static_cast<JpegReader*>(state->client_data)->m_failure, 1);
    }

    jpeg_decompress_struct m_state{};
    jpeg_error_mgr m_errors{};
    std::jmp_buf m_failure{};
};

/// JPEG stores each ink inverted, as Adobe began to.
cv::Mat fromCmyk(const cv::Mat& image)
{
    std::vector<cv::Mat> inks;
    cv::split(image, inks);
    const auto withBlack = [&](int ink) { return cv::Mat(inks[ink].mul(inks[3], 1.0 / 255)); };
    cv::Mat colours;
    cv::merge(std::vector{withBlack(2), withBlack(1), withBlack(0)}, colours);
    return colours;
}

template <typename Value>
Value tiffField(TIFF* tiff, std::uint32_t tag, Value otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

/// Fills `image` from the strips or tiles of one plane.
bool readTiffPlane(TIFF* tiff, std::uint16_t plane, cv::Mat& image)
{
    constexpr std::uint64_t mostSparePixels = 1 << 24;
    const bool isTiled = TIFFIsTiled(tiff) != 0;
    const auto rows = static_cast<std::uint32_t>(image.rows);
    const auto width = tiffField<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH, image.cols);
    const auto height = isTiled ? tiffField(tiff, TIFFTAG_TILELENGTH, rows)
                                : std::min(tiffField(tiff, TIFFTAG_ROWSPERSTRIP, rows), rows);
    if (width == 0 || height == 0 || std::uint64_t{width} * height > image.total() + mostSparePixels)
        return false;

    cv::Mat piece(static_cast<int>(height), static_cast<int>(width), image.type());
    const auto room = static_cast<tmsize_t>(piece.total() * piece.elemSize());
    for (int y = 0; y < image.rows; y += piece.rows) {
        for (int x = 0; x < image.cols; x += piece.cols) {
            const tmsize_t got =
                isTiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), piece.data, room)
                        : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), piece.data, room);
            if (got < 0)
                return false;
            const cv::Size size(std::min(piece.cols, image.cols - x), std::min(piece.rows, image.rows - y));
            piece(cv::Rect(cv::Point(), size)).copyTo(image(cv::Rect(cv::Point(x, y), size)));
        }
    }
    return true;
}

} // namespace

cv::Mat decodeJpeg(std::string_view bytes, int shrink)
{
    cv::Mat image;
    if (!JpegReader().read(bytes, std::bit_floor(static_cast<unsigned>(std::clamp(shrink, 1, 8))), image))
        return {};
    return image.channels() == 4 ? fromCmyk(image) : image;
}

cv::Mat decodeGreyTiffWithAlpha(std::string_view bytes, const ImageHeader& header)
{
    std::istringstream stream{std::string(bytes)};
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFStreamOpen("image", &stream), TIFFClose);
    std::vector<std::uint32_t> raster(header.width * header.height);
    // Asking for the file's own orientation flips nothing.
    if (!tiff ||
        !TIFFReadRGBAImageOriented(tiff.get(), header.width, header.height, raster.data(), header.orientation, 1))
        return {};
    cv::Mat_<cv::Vec2b> image(static_cast<int>(header.height), static_cast<int>(header.width));
    std::ranges::transform(raster, image[0],
                           [](std::uint32_t pixel) { return cv::Vec2b(TIFFGetR(pixel), TIFFGetA(pixel)); });
    return image;
}

cv::Mat decodeDeepGreyTiff(std::string_view bytes, const ImageHeader& header)
{
    std::istringstream stream{std::string(bytes)};
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFStreamOpen("image", &stream), TIFFClose);
    if (!tiff)
        return {};
    const auto has = [&](std::uint32_t tag, std::uint16_t value) {
        return tiffField<std::uint16_t>(tiff.get(), tag, UINT16_MAX) == value;
    };
    const int depth = has(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT) ? CV_16S : CV_16U;
    const int planeCount = has(TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE) ? 2 : 1;
    std::vector<cv::Mat> planes(planeCount);
    for (int plane = 0; plane < planeCount; ++plane) {
        planes[plane].create(static_cast<int>(header.height), static_cast<int>(header.width),
                             CV_MAKETYPE(depth, 2 / planeCount));
        if (!readTiffPlane(tiff.get(), plane, planes[plane]))
            return {};
    }
    if (planeCount == 1)
        cv::split(cv::Mat(planes.front()), planes);
    if (has(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE))
        cv::bitwise_not(planes.front(), planes.front());
    // Signed values are measurements, which have no white to be laid on.
    if (!header.isGreyTiffWithAlpha || depth == CV_16S)
        return planes.front();
    cv::Mat image;
    cv::merge(planes, image);
    return image;
}

void silenceTiff()
{
    TIFFSetErrorHandler(nullptr);
    TIFFSetWarningHandler(nullptr);
}

} // namespace strata::data
