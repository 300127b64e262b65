#include "core/Files.h"
#include "exchange/Csv.h"
#include "exchange/Safetensors.h"
#include "support/Support.h"

#include <cmath>
#include <fstream>

using namespace strata;
using namespace strata::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

const Tensors sample{
    {"conv.weight", {{2, 1, 3}, {1, -2, 3.5F, 1e-30F, 0, 6}}}, {"empty", {{0, 4}, {}}}, {"größe", {{}, {7}}}};

std::string fileOf(const std::string& header, const std::string& data)
{
    const std::uint64_t length = header.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data;
}

Tensors readAll(const fs::path& file)
{
    const SafetensorsReader reader(file);
    reader.verifyChecksum();
    Tensors tensors;
    for (const auto& [name, shape] : reader.shapes())
        tensors[name] = reader.read(name);
    return tensors;
}

} // namespace

class ExchangeTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    fs::path fileWith(const std::string& bytes) const
    {
        const fs::path file = m_scratch / "weights.safetensors";
        std::ofstream(file, std::ios::binary) << bytes;
        return file;
    }

    std::string errorFor(const std::string& bytes) const
    {
        return inputErrorOf([&] { readAll(fileWith(bytes)); });
    }

    std::string checksummed() const
    {
        writeSafetensors(m_scratch / "sound", sample, {{"note", "a \"quoted\" word"}}, Checksum::Included);
        return readFile(m_scratch / "sound");
    }

private slots:
    void tensorsComeBackAsWritten()
    {
        const fs::path file = fileWith(checksummed());
        QVERIFY(readAll(file) == sample);
        QCOMPARE(SafetensorsReader(file).metadata().at("note"), "a \"quoted\" word");
    }

    void writesTheFormatByteForByte()
    {
        writeSafetensors(m_scratch / "one", Tensors{{"b", {{1}, {1}}}});
        QCOMPARE(readFile(m_scratch / "one"),
                 fileOf(R"({"b":{"data_offsets":[0,4],"dtype":"F32","shape":[1]}}  )", "\0\0\x80\x3f"s));
    }

    void readsOtherTypesAsFloat()
    {
        const Tensors tensors = readAll(fileWith(fileOf(R"({"half":{"dtype":"F16","shape":[4],"data_offsets":[0,8]},
            "brain":{"dtype":"BF16","shape":[1],"data_offsets":[8,10]},
            "double":{"dtype":"F64","shape":[1],"data_offsets":[10,18]},
            "batches":{"dtype":"I64","shape":[],"data_offsets":[18,26]}})",
                                                        "\0\x3c\0\xc1\x01\0\0\x7c"
                                                        "\x20\xc0"
                                                        "\0\0\0\0\0\0\xe0\x3f"
                                                        "\x2a\0\0\0\0\0\0\0"s)));
        QVERIFY(tensors.at("half").values == (std::vector<float>{1, -2.5F, 0x1p-24F, INFINITY}));
        QCOMPARE(tensors.at("brain").values.at(0), -2.5F);
        QCOMPARE(tensors.at("double").values.at(0), 0.5F);
        QCOMPARE(tensors.at("batches").values.at(0), 42.0F);
    }

    void refusesAFileCutAnywhere()
    {
        const std::string bytes = checksummed();
        VERIFY_CONTAINS(errorFor(""), "is empty");
        for (std::size_t length = 1; length < bytes.size(); ++length)
            VERIFY_CONTAINS(errorFor(bytes.substr(0, length)), length > 8 ? "is cut short" : "not a safetensors file");
    }

    void noticesAnyFlippedBitOutsideTheChecksumsName()
    {
        const std::string bytes = checksummed();
        const std::size_t key = bytes.find(checksumKey);
        for (std::size_t at = 0; at < bytes.size(); ++at) {
            std::string flipped = bytes;
            flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
            if (at < key || at >= key + std::string_view(checksumKey).size())
                VERIFY_CONTAINS(errorFor(flipped), "weights.safetensors");
        }
    }

    void saysWhatAForeignFileIs()
    {
        VERIFY_CONTAINS(errorFor("PK\3\4 and the rest of an archive"), "torch.save()");
        VERIFY_CONTAINS(errorFor("\x89HDF\r\n\x1a\n and so on"), "HDF5");
        VERIFY_CONTAINS(errorFor("version 1 of a pointer"), "Git LFS");
        VERIFY_CONTAINS(errorFor(R"({"format": 1, "model": {}})"), "is not a safetensors file");
        VERIFY_CONTAINS(inputErrorOf([&] { readAll(m_scratch / "absent"); }), "does not exist");
    }

    void refusesHeadersThatLie()
    {
        const auto errorForEntry = [&](const std::string& entry) {
            return errorFor(fileOf(R"({"w":{)" + entry + "}}", "12345678"));
        };
        VERIFY_CONTAINS(errorForEntry(R"("dtype":"F32","shape":[2000000000,2000000000],"data_offsets":[0,8])"),
                        "do not match its shape");
        VERIFY_CONTAINS(errorForEntry(R"("dtype":"F32","shape":[-2],"data_offsets":[0,8])"), "is malformed");
        VERIFY_CONTAINS(errorForEntry(R"("dtype":"F32","shape":[1],"data_offsets":[4,8])"), "leave gaps");
        VERIFY_CONTAINS(errorForEntry(R"("dtype":"F32","shape":[1],"data_offsets":[0,4])"), "4 bytes after its last");
        VERIFY_CONTAINS(errorForEntry(R"("dtype":"F8_E4M3","shape":[8],"data_offsets":[0,8])"), "F8_E4M3");
        VERIFY_CONTAINS(errorForEntry(R"("shape":)" + std::string(200'000, '[') + std::string(200'000, ']')),
                        "is malformed");
    }

    void fieldsStayTextInASpreadsheet()
    {
        QCOMPARE(csvField("ants"), "ants");
        QCOMPARE(csvField("-1"), "-1");
        QCOMPARE(csvField("=1+1"), "'=1+1");
        QCOMPARE(csvField("-1+A1"), "'-1+A1");
        QCOMPARE(csvField("\t@SUM(A1)"), "\"'\t@SUM(A1)\"");
        QCOMPARE(csvField("a;=1"), "\"a;=1\"");
        QCOMPARE(csvField("say \"no\", twice"), "\"say \"\"no\"\", twice\"");
    }
};

STRATA_TEST(ExchangeTest)
#include "ExchangeTest.moc"
