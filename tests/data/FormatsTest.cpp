#include "Fixtures.h"
#include "Fuzzing.h"
#include "core/Files.h"
#include "core/Random.h"
#include "data/formats/Decimal.h"
#include "data/formats/Npy.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Table.h"

#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace strata;
using namespace strata::data;
using namespace strata::test;
using namespace std::string_literals;

namespace fs = std::filesystem;

class FormatsTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    Sample read(std::string_view bytes) { return readSampleFile(m_scratch.write("sample", bytes)); }
    std::string errorOf(std::string_view bytes)
    {
        return inputErrorOf([&] { read(bytes); });
    }

private slots:
    void csvSpectrumParsesToItsJson()
    {
        const fs::path folder = publicData("formats/csv-spectrum");
        SKIP_WITHOUT(folder);
        int files = 0;
        for (const auto& entry : fs::directory_iterator(folder / "csvs")) {
            const Table table(entry.path(), Settings(sourceSchema()));
            QJsonArray rows;
            for (std::size_t row = 0; row < table.rows(); ++row) {
                QJsonObject object;
                for (int column = 0; const std::string& name : table.columns())
                    object[name.c_str()] = QString::fromStdString(std::string(table.cell(row, column++)));
                rows.append(object);
            }
            const std::string json = readFile(folder / "json" / entry.path().filename().replace_extension(".json"));
            QCOMPARE(rows, QJsonDocument::fromJson(json.c_str()).array());
            ++files;
        }
        QCOMPARE(files, 11);
    }

    void anyQuotedFieldsReadBack()
    {
        const std::vector<std::string> pieces{"a", "é", ",", ";", "\t", " ", "\"", "\n", "\r\n", "\\", "7", "漢"};
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            Random random(seed, Purpose::Synthesis);
            const char delimiter = ",;\t|"[random.below(4)];
            std::vector<std::string> fields(3 * random.between(1, 5));
            std::string text;
            for (std::size_t at = 0; at < fields.size(); ++at) {
                fields[at] = at % 3 == 0 ? "x" : "";
                while (random.chance(0.8))
                    fields[at] += pieces[random.below(pieces.size())];
                text += '"' + QString::fromStdString(fields[at]).replace("\"", "\"\"").toStdString() + '"';
                text +=
                    at % 3 < 2 ? std::string(1, delimiter) : std::array{"\n", "\r\n", "\r", "\n\n"}[random.below(4)];
            }
            const Csv csv(text, {.delimiter = delimiter}, "random");
            QCOMPARE(csv.rows() * 3, fields.size());
            for (std::size_t at = 0; at < fields.size(); ++at)
                QCOMPARE(csv.cell(at / 3, at % 3), fields[at]);
        }
    }

    void numbersAreReadAsPeopleWriteThem()
    {
        QCOMPARE(parseDecimal(" -1.5e3 "), -1500.0);
        QCOMPARE(parseDecimal("+1,234.5"), 1234.5);
        QCOMPARE(parseDecimal("−1.234,5", ','), -1234.5);
        QCOMPARE(parseDecimal("1 234,5", ','), 1234.5);
        QCOMPARE(parseDecimal("12,5 %", ','), 0.125);
        for (const char* text : {"", "1,5", "0,123", "1.2.3", "nan", "inf", "1e999", "--1", "12 kg", "1,23,456"})
            QVERIFY2(!parseDecimal(text), text);
        QVERIFY(!parseDecimal("1.5", ','));
    }

    void wholeNumbersSortByValue()
    {
        std::vector<std::string> labels{"b", "10", "-3", "B", "9", "09"};
        std::ranges::sort(labels, labelPrecedes);
        QCOMPARE(joined(labels), "-3|09|9|10|B|b");
    }

    void npyTypesAndOrdersAreRead()
    {
        QCOMPARE(read(npyBytes(">i2", {2}, "\xFF\xFE\x01\x00"s)).values, (std::vector<float>{-2, 256}));
        QCOMPARE(read(npyBytes("<f2", {3}, bytesOf<std::uint16_t>({0x3C00, 0xC100, 1}))).values,
                 (std::vector<float>{1, -2.5, 0x1p-24}));
        QCOMPARE(read(npyBytes("<u2", {1, 2}, bytesOf<std::uint16_t>({1, 2}))).white, 65535.0F);
        QCOMPARE(read(npyBytes("|b1", {2}, "\1\0"s)).white, 1.0F);

        std::string fortran = npyBytes("<f4", {2, 3}, bytesOf(ramp(6)));
        fortran.replace(fortran.find("False"), 5, "True ");
        QCOMPARE(read(fortran).values, (std::vector<float>{0, 2, 4, 1, 3, 5}));

        const Array texts =
            openNpy(Bytes::inMemory(npyBytes("<U2", {2}, bytesOf<char32_t>({U'é', 0, U'a', U'b'})), "y"));
        QCOMPARE(texts.text(0) + texts.text(1), "éab");
        VERIFY_CONTAINS(errorOf(npyBytes("|O", {1}, "pickle")), "pickled");
        VERIFY_CONTAINS(errorOf(npyBytes("<f4", {4}, "short")), "truncated");
    }

    void niftiKeepsItsAxesAndAppliesItsScaling()
    {
        const std::string volume = niftiBytes({3, 2, 1}, {0, 1, 2, 3, 4, -5}, 2, -10);
        for (const std::string& bytes : {volume, gzipped(volume)}) {
            QCOMPARE(read(bytes).shape, (Shape{1, 2, 3, 1}));
            QCOMPARE(read(bytes).values, (std::vector<float>{-10, -8, -6, -4, -2, -20}));
        }
        QCOMPARE(read(niftiBytes({2, 1, 1, 2}, {1, 2, 3, 4})).values, (std::vector<float>{1, 3, 2, 4}));
        VERIFY_CONTAINS(errorOf(volume.substr(0, volume.size() - 1)), "truncated");
    }

    void coloursAreRgbAndLaidOnWhite()
    {
        QCOMPARE(read(imageBytes(3, 1, {10, 20, 30, 255, 10, 20, 30, 0, 0, 100, 255, 51})).values,
                 (std::vector<float>{10, 20, 30, 255, 255, 255, 204, 224, 255}));
        QCOMPARE(read(imageBytes(1, 1, {10, 20, 30}, "BMP")).values, (std::vector<float>{10, 20, 30}));
    }

    void aGreyTiffKeepsItsAlpha()
    {
        // Width, height, bits, black is 0, strip offset, samples, strip bytes, and unassociated alpha.
        const std::vector<std::pair<std::uint16_t, std::uint16_t>> tags{{256, 2}, {257, 1}, {258, 8}, {262, 1},
                                                                        {273, 8}, {277, 2}, {279, 4}, {338, 2}};
        std::string tiff = "II*\0\x0C\0\0\0\x0A\xFF\0\x33\x08\0"s;
        for (const auto& [tag, value] : tags)
            tiff += bytesOf<std::uint16_t>({tag, 3, 1, 0, value, 0});
        QCOMPARE(read(tiff + std::string(4, '\0')).values, (std::vector<float>{10, 204}));
    }

    void pngSuiteMatchesQt()
    {
        const fs::path folder = publicData("formats/pngsuite");
        SKIP_WITHOUT(folder);
        for (const auto& entry : fs::directory_iterator(folder)) {
            const QImage image = QImage(entry.path().c_str()).convertToFormat(QImage::Format_RGBA64);
            // Qt misses the transparent colour of a 16-bit RGB file.
            if (const std::string name = entry.path().filename(); name.starts_with("tb") && name.ends_with("2c16.png"))
                continue;
            const Sample sample = readSampleFile(entry.path());
            const int channels = sample.shape[2];
            double worst = 0;
            for (int at = 0; at < image.width() * image.height(); ++at) {
                const QColor pixel = image.pixelColor(at % image.width(), at / image.width());
                const double red = pixel.redF() * pixel.alphaF() + 1 - pixel.alphaF();
                worst = std::max(worst, std::abs(red - sample.values[at * channels] / sample.white));
            }
            QVERIFY2(worst <= 1.0 / 255, entry.path().c_str());
        }
    }

    void everyExifOrientationEndsUpright()
    {
        // A stored 2×3 image of the levels 0 to 5, in blocks of 8 so that JPEG keeps them.
        std::vector<std::uint8_t> pixels(24 * 16);
        for (int at = 0; at < 24 * 16; ++at)
            pixels[at] = 40 * (at / 24 / 8 * 3 + at % 24 / 8);
        const std::array expected{"012345", "210543", "543210", "345012", "031425", "304152", "524130", "251403"};
        for (char orientation = 1; orientation <= 8; ++orientation) {
            const std::string exif = "\xFF\xE1\0\x22"
                                     "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s +
                                     orientation + std::string(6, '\0');
            const Sample sample = read(imageBytes(24, 16, pixels, "JPEG").insert(2, exif));
            std::string levels;
            for (int y = 4; y < sample.shape[0]; y += 8) {
                for (int x = 4; x < sample.shape[1]; x += 8)
                    levels += std::to_string(std::lround(sample.values[y * sample.shape[1] + x] / 40));
            }
            QCOMPARE(levels, expected[orientation - 1]);
        }
    }

    void aLargePhotoIsShrunkAsItIsDecoded()
    {
        for (const char* format : {"JPEG", "PNG"}) {
            const Sample sample =
                readSampleFile(m_scratch.write("photo", flatImage(900, 600, 100, format)), {.enoughSide = 100});
            QCOMPARE(sample.shape, (Shape{100, 150, 1}));
            VERIFY_NEAR(sample.values[777], 100, 1);
        }
    }

    void noTruncatedImageIsDecoded()
    {
        std::vector<std::uint8_t> noise(32 * 32 * 3);
        std::ranges::generate(noise, [random = Random(1, Purpose::Synthesis)]() mutable { return random.bits(); });
        for (const char* format : {"PNG", "JPEG", "BMP"}) {
            const std::string bytes = imageBytes(32, 32, noise, format);
            for (const std::size_t size : {bytes.size() / 2, bytes.size() - 3})
                VERIFY_CONTAINS(errorOf(bytes.substr(0, size)), "truncated");
        }
        std::string jpeg = imageBytes(32, 32, noise, "JPEG");
        VERIFY_CONTAINS(errorOf(jpeg.erase(jpeg.size() - 300, 290)), "damaged");
    }

    void limitsAreRefusedByName()
    {
        VERIFY_CONTAINS(errorOf(flatImage(1, 1, 0).replace(16, 8, "\0\1\0\0\0\1\0\0"s)),
                        "65536×65536 is past the limit");
        VERIFY_CONTAINS(errorOf(niftiBytes({30000, 30000, 30000}, {})), "past the limit");
        VERIFY_CONTAINS(errorOf(npyBytes("<f4", {1, 1LL << 40, 1LL << 40}, "")), "past the limit");
        VERIFY_CONTAINS(inputErrorOf([] { Csv("a\n" + std::string(maxLineBytes + 1, 'x'), {}, "a.csv"); }),
                        "a.csv, line 2: it is past the limit");
        const fs::path bomb = m_scratch.write("bomb.gz", gzipped(std::string(1 << 20, '\0')));
        VERIFY_CONTAINS(inputErrorOf([&] { Bytes::open(bomb, {}, 1 << 16); }), "expands to more than the limit");
    }

    void aStreamTooLargeForMemoryGoesToDisk()
    {
        int chunks = 3;
        const auto stream = [&](std::span<char> into) {
            std::ranges::fill(into.first(100), '0' + chunks);
            return chunks-- > 0 ? 100U : 0U;
        };
        QCOMPARE(Bytes::unpack(stream, "large", maxUnpackedBytes, maxUnpackedBytes, {}).read(199, 2), "21");
    }

    void damagedFilesAreReadOrRefused()
    {
        const FuzzResult result = fuzz(1, 1500);
        QVERIFY2(result.failures.empty(), joined(result.failures).c_str());
        QVERIFY(result.read > 100 && result.refused > 100);
    }
};

STRATA_TEST(FormatsTest)
#include "FormatsTest.moc"
