#include "Fixtures.h"

#include "core/Files.h"
#include "data/formats/Npy.h"

#include <QBuffer>
#include <QImage>
#include <fmt/ranges.h>
#include <iconv.h>
#include <zip.h>
#include <zlib.h>

#include <numeric>

namespace strata::test {

std::vector<float> ramp(int count)
{
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
}

std::string imageBytes(int width, int height, const std::vector<std::uint8_t>& pixels, const char* format)
{
    const std::map<int, QImage::Format> layouts{
        {1, QImage::Format_Grayscale8}, {3, QImage::Format_RGB888}, {4, QImage::Format_RGBA8888}};
    const int channels = static_cast<int>(pixels.size()) / (width * height);
    QBuffer buffer;
    QImage(pixels.data(), width, height, qsizetype{width} * channels, layouts.at(channels)).save(&buffer, format);
    return buffer.data().toStdString();
}

std::string flatImage(int width, int height, int grey, const char* format)
{
    return imageBytes(width, height, std::vector<std::uint8_t>(width * height, grey), format);
}

std::string npyBytes(std::string_view type, const std::vector<std::int64_t>& sizes, std::string_view values)
{
    return data::npyHeader(type, sizes).append(values);
}

std::string idxBytes(const std::vector<int>& sizes, std::string_view values)
{
    std::string bytes{0, 0, 8, static_cast<char>(sizes.size())};
    for (const int size : sizes) {
        for (const int shift : {24, 16, 8, 0})
            bytes += static_cast<char>(size >> shift);
    }
    return bytes.append(values);
}

std::string niftiBytes(const std::vector<std::int16_t>& sizes, const std::vector<std::int16_t>& voxels, float slope,
                       float intercept)
{
    std::string header(352, '\0');
    const auto put = [&](int offset, const std::string& field) { header.replace(offset, field.size(), field); };
    put(0, bytesOf<std::int32_t>({348}));
    put(40, bytesOf<std::int16_t>({static_cast<std::int16_t>(sizes.size())}) + bytesOf(sizes));
    put(70, bytesOf<std::int16_t>({4, 16}));
    put(108, bytesOf<float>({352, slope, intercept}));
    put(344, "n+1");
    return header + bytesOf(voxels);
}

std::string gzipped(std::string_view bytes)
{
    const Scratch scratch;
    gzFile file = gzopen((scratch / "a").c_str(), "wb");
    gzwrite(file, bytes.data(), bytes.size());
    gzclose(file);
    return readFile(scratch / "a");
}

std::string zipped(const std::map<std::string, std::string>& members, bool compressed)
{
    const Scratch scratch;
    zip_t* archive = zip_open((scratch / "a").c_str(), ZIP_CREATE, nullptr);
    for (const auto& [name, bytes] : members) {
        const auto index =
            zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
        zip_set_file_compression(archive, index, compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 0);
    }
    zip_close(archive);
    return readFile(scratch / "a");
}

std::string recoded(std::string utf8, const char* encoding)
{
    std::string result(4 * utf8.size() + 4, '\0');
    char* from = utf8.data();
    char* to = result.data();
    std::size_t left = utf8.size();
    std::size_t room = result.size();
    iconv_t converter = iconv_open(encoding, "UTF-8");
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    return result.substr(0, result.size() - room);
}

Experiment experimentIn(const Scratch& scratch, const std::string& data, const Task& task)
{
    const std::string body = task.type->takes(LabelKind::Texts)
                                 ? fmt::format(R"({{"type": "max_pool", "size": [1, {}]}}, {{"type": "columns"}})",
                                               task.input[1] / task.output[0])
                                 : R"({"type": "flatten"})";
    return parseExperiment(fmt::format(R"({{"format": 1, "data": {{{}}}, "training": {{"loss": "{}", "epochs": 1}},
                                            "model": {{"input": {}, "layers": [{}, {{"type": "dense", "units": {}}}]}}}})",
                                       data, task.type->traits.loss, task.input, body, task.output.back()),
                           scratch / "experiment.json");
}

Dataset openData(const Scratch& scratch, const std::string& data, const Task& task)
{
    return {experimentIn(scratch, data, task), task};
}

Batch everything(const Dataset& dataset, Split split)
{
    Loader loader(dataset, dataset.split(split), 1 << 20);
    const Batch* batch = loader.next();
    return batch ? *batch : Batch{};
}

std::string joined(const std::vector<std::string>& texts)
{
    return fmt::format("{}", fmt::join(texts, "|"));
}

} // namespace strata::test
