#include "exchange/Safetensors.h"

#include "core/Files.h"
#include "core/ReadError.h"
#include "core/Text.h"
#include "exchange/ForeignFile.h"

#include <nlohmann/json.hpp>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>

namespace strata {

struct SafetensorsReader::ElementType {
    std::string_view name;
    std::size_t bytes;
    float (*decode)(const char*);

    static const ElementType* find(std::string_view name);
};

namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "Safetensors files are little-endian.");

constexpr std::size_t lengthBytes = sizeof(std::uint64_t);
constexpr std::uint64_t maxHeaderBytes = 100'000'000; // The format's own limit.
constexpr const char* metadataKey = "__metadata__";
constexpr std::string_view blankChecksum = "00000000";

template <typename Stored>
Stored load(const char* bytes)
{
    Stored value{};
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <typename Stored>
float decodePlain(const char* bytes)
{
    return static_cast<float>(load<Stored>(bytes));
}

float decodeBrainFloat(const char* bytes)
{
    return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(bytes)} << 16U);
}

float decodeHalf(const char* bytes)
{
    const int bits = load<std::uint16_t>(bytes);
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction == 0 ? INFINITY : NAN;
    return bits >= 1 << 15 ? -size : size;
}

unsigned long extendChecksum(unsigned long checksum, std::string_view bytes)
{
    // To zlib, a null pointer means starting afresh.
    return bytes.empty() ? checksum : crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// Overwrites the checksum's digits in a header. False if they are not where this file's writer puts them.
bool putChecksum(std::string& header, std::string_view digits)
{
    const std::string lead = fmt::format(R"("{}":")", checksumKey);
    const std::size_t at = header.find(lead);
    if (at != std::string::npos)
        header.replace(at + lead.size(), digits.size(), digits);
    return at != std::string::npos;
}

std::uint64_t wholeNumber(const nlohmann::json& number, std::uint64_t limit)
{
    if (!number.is_number_unsigned() || number.get<std::uint64_t>() > limit)
        throw std::out_of_range("not a size");
    return number.get<std::uint64_t>();
}

/// The caller has seen that the file has these bytes, so a failure is never the fault of what it holds.
void readAt(const fs::path& file, std::uint64_t offset, std::span<char> bytes)
{
    std::ifstream stream(file, std::ios::binary);
    if (stream && stream.seekg(offset).read(bytes.data(), bytes.size()))
        return;
    if (stream.eof() || errno == ENOENT)
        throw ReadError("{} was changed or removed while it was being read.", file.string());
    throw ReadError(file, {errno, std::generic_category()});
}

} // namespace

void writeSafetensors(const fs::path& file, const LentTensors& tensors, Metadata metadata, Checksum checksum)
{
    if (checksum == Checksum::Included)
        metadata[checksumKey] = blankChecksum;
    nlohmann::json description = nlohmann::json::object();
    if (!metadata.empty())
        description[metadataKey] = metadata;

    std::vector<std::string_view> parts(1);
    std::size_t offset = 0;
    for (const auto& [name, tensor] : tensors) {
        const std::size_t bytes = tensor.values.size() * sizeof(float);
        description[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, offset + bytes}}};
        parts.emplace_back(reinterpret_cast<const char*>(tensor.values.data()), bytes);
        offset += bytes;
    }

    std::string header(lengthBytes, '\0');
    header += description.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    header.resize(ceilDivide(header.size(), lengthBytes) * lengthBytes, ' '); // Aligns the values for mapping.
    const std::uint64_t length = header.size() - lengthBytes;
    std::memcpy(header.data(), &length, lengthBytes);
    parts.front() = header;

    if (checksum == Checksum::Included) {
        unsigned long sum = 0;
        for (const std::string_view part : parts)
            sum = extendChecksum(sum, part);
        putChecksum(header, fmt::format("{:08x}", sum));
        parts.front() = header;
    }
    writeFileAtomically(file, parts);
}

const SafetensorsReader::ElementType* SafetensorsReader::ElementType::find(std::string_view name)
{
    static const std::vector<ElementType> types{
        {"F32", 4, decodePlain<float>},
        {"F64", 8, decodePlain<double>},
        {"F16", 2, decodeHalf},
        {"BF16", 2, decodeBrainFloat},
        {"I64", 8, decodePlain<std::int64_t>},
        {"U64", 8, decodePlain<std::uint64_t>},
        {"I32", 4, decodePlain<std::int32_t>},
        {"U32", 4, decodePlain<std::uint32_t>},
        {"I16", 2, decodePlain<std::int16_t>},
        {"U16", 2, decodePlain<std::uint16_t>},
        {"I8", 1, decodePlain<std::int8_t>},
        {"U8", 1, decodePlain<std::uint8_t>},
        {"BOOL", 1, decodePlain<std::uint8_t>},
    };
    const auto found = std::ranges::find(types, name, &ElementType::name);
    return found == types.end() ? nullptr : &*found;
}

SafetensorsReader::SafetensorsReader(fs::path file) : m_file(std::move(file))
{
    std::error_code error;
    const std::uint64_t size = fs::file_size(m_file, error);
    if (error == std::errc::no_such_file_or_directory)
        throw ReadError("{} does not exist.", m_file.string());
    if (error)
        throw ReadError(m_file, error);
    if (size == 0)
        throw InputError("{} is empty.", m_file.string());

    m_header.resize(lengthBytes + 1);
    readAt(m_file, 0, std::span(m_header).first(std::min(size, m_header.size())));
    const auto length = load<std::uint64_t>(m_header.data());
    if (m_header.back() != '{' || length < 2 || length > maxHeaderBytes)
        throw InputError("{} is not a safetensors file.{}", m_file.string(),
                         guessFormat(m_header, "safetensors.torch.save_file()"));
    if (length > size - lengthBytes)
        throw InputError("{} is cut short: it ends inside its header, after {}.", m_file.string(),
                         counted(size, "byte"));

    m_header.resize(lengthBytes + length);
    readAt(m_file, 0, m_header);
    m_dataBytes = size - m_header.size();
    parseHeader();
    checkLayout();
}

void SafetensorsReader::parseHeader()
{
    const auto header = nlohmann::json::parse(m_header.begin() + lengthBytes, m_header.end(), nullptr, false);
    if (!header.is_object())
        damaged("its header is not valid JSON");
    for (const auto& [name, value] : header.items()) {
        std::string type;
        Entry entry;
        try {
            if (name == metadataKey) {
                m_metadata = value.is_null() ? Metadata() : value.get<Metadata>();
                continue;
            }
            type = value.at("dtype").get<std::string>();
            for (const nlohmann::json& size : value.at("shape").get_ref<const nlohmann::json::array_t&>())
                entry.shape.push_back(static_cast<int>(wholeNumber(size, INT32_MAX)));
            entry.begin = wholeNumber(value.at("data_offsets").at(0), INT64_MAX);
            entry.end = wholeNumber(value.at("data_offsets").at(1), INT64_MAX);
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception&) {
            damaged(fmt::format(R"(its header's entry "{}" is malformed)", name));
        }
        entry.type = ElementType::find(type);
        if (entry.type == nullptr)
            throw InputError(R"({}: "{}" has the type {}, which Strata does not read. Save it as float32.)",
                             m_file.string(), name, type);
        m_entries.emplace(name, std::move(entry));
    }
}

void SafetensorsReader::checkLayout() const
{
    std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
    for (const auto& [name, entry] : m_entries) {
        auto bytes = static_cast<double>(entry.type->bytes); // Exact for any real file, and it cannot overflow.
        for (const int size : entry.shape)
            bytes *= size;
        if (entry.end < entry.begin || bytes != static_cast<double>(entry.end - entry.begin))
            damaged(fmt::format(R"(the bytes of "{}" do not match its shape, {})", name, formatShape(entry.shape)));
        ranges.emplace_back(entry.begin, entry.end);
    }
    std::ranges::sort(ranges);
    std::uint64_t described = 0;
    for (const auto& [begin, end] : ranges) {
        if (begin != described)
            damaged("its tensors overlap or leave gaps");
        described = end;
    }
    if (described > m_dataBytes)
        throw InputError("{} is cut short: its tensors take {}, but it holds only {}.", m_file.string(),
                         counted(described, "byte"), formatCount(m_dataBytes));
    if (described < m_dataBytes)
        damaged(fmt::format("it has {} after its last tensor", counted(m_dataBytes - described, "byte")));
}

std::map<std::string, Shape> SafetensorsReader::shapes() const
{
    std::map<std::string, Shape> shapes;
    for (const auto& [name, entry] : m_entries)
        shapes.emplace(name, entry.shape);
    return shapes;
}

Tensor SafetensorsReader::read(const std::string& name) const
{
    const Entry& entry = m_entries.at(name);
    std::string bytes(entry.end - entry.begin, '\0');
    readAt(m_file, m_header.size() + entry.begin, bytes);

    Tensor tensor{entry.shape, std::vector<float>(bytes.size() / entry.type->bytes)};
    for (std::size_t at = 0; at < tensor.values.size(); ++at)
        tensor.values[at] = entry.type->decode(bytes.data() + at * entry.type->bytes);
    return tensor;
}

void SafetensorsReader::verifyChecksum() const
{
    const auto stated = m_metadata.find(checksumKey);
    if (stated == m_metadata.end())
        return;
    std::string chunk = m_header;
    const bool blanked = putChecksum(chunk, blankChecksum);
    unsigned long sum = extendChecksum(0, chunk);

    constexpr std::uint64_t chunkBytes = 1 << 20;
    for (std::uint64_t done = 0; done < m_dataBytes; done += chunk.size()) {
        chunk.resize(std::min(chunkBytes, m_dataBytes - done));
        readAt(m_file, m_header.size() + done, chunk);
        sum = extendChecksum(sum, chunk);
    }
    if (!blanked || fmt::format("{:08x}", sum) != stated->second)
        damaged("its checksum does not match its contents");
}

void SafetensorsReader::damaged(const std::string& cause) const
{
    throw InputError("{} is damaged: {}.", m_file.string(), cause);
}

} // namespace strata
