#include "exchange/tensorboard/Records.h"

#include "core/Error.h"
#include "core/Text.h"

#include <array>
#include <bit>
#include <cerrno>
#include <climits>
#include <cstring>

namespace strata::tensorboard {
namespace {

static_assert(std::endian::native == std::endian::little, "Lengths and checksums are copied as they lie in memory.");

constexpr std::array<std::uint32_t, 256> castagnoliTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
        std::uint32_t remainder = byte;
        for (int bit = 0; bit < 8; ++bit)
            remainder = (remainder >> 1) ^ ((remainder & 1) != 0 ? 0x82F63B78 : 0);
        table[byte] = remainder;
    }
    return table;
}();

/// CRC-32C, rotated and shifted as TensorFlow stores it.
std::uint32_t checksum(std::string_view bytes)
{
    std::uint32_t crc = ~0U;
    for (const char byte : bytes)
        crc = castagnoliTable[(crc ^ static_cast<std::uint8_t>(byte)) & 0xFF] ^ (crc >> 8);
    return std::rotr(~crc, 15) + 0xA282EAD8;
}

template <typename Number>
std::string_view bytesOf(const Number& number)
{
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

} // namespace

void appendRecord(std::string& bytes, std::string_view record)
{
    const std::uint64_t length = record.size();
    bytes.append(bytesOf(length)).append(bytesOf(checksum(bytesOf(length))));
    bytes.append(record).append(bytesOf(checksum(record)));
}

RecordReader::RecordReader(const std::filesystem::path& file)
    : m_file(file), m_stream(file, std::ios::binary | std::ios::ate)
{
    if (!m_stream)
        throw InputError("{} cannot be read: {}.", file.string(), std::strerror(errno));
    m_size = m_stream.tellg();
    m_stream.seekg(0);
}

bool RecordReader::next(std::string& record)
{
    if (m_position == m_size)
        return false;
    m_recordStart = m_position;
    const auto requireChecksumOf = [this](std::string_view bytes) {
        std::uint32_t stored = 0;
        read(reinterpret_cast<char*>(&stored), sizeof stored);
        if (stored != checksum(bytes))
            reject();
    };

    std::uint64_t length = 0;
    read(reinterpret_cast<char*>(&length), sizeof length);
    requireChecksumOf(bytesOf(length));
    if (length > INT_MAX) // No message is that long.
        reject();
    requireLeft(length);
    record.resize(length);
    read(record.data(), length);
    requireChecksumOf(record);
    return true;
}

void RecordReader::reject() const
{
    if (m_recordStart == 0)
        throw InputError("{} is not a TensorBoard event file.", m_file.string());
    throw InputError("{} is damaged after byte {}. Only the events before that were read.", m_file.string(),
                     formatCount(static_cast<std::int64_t>(m_recordStart)));
}

void RecordReader::read(char* bytes, std::uint64_t count)
{
    requireLeft(count);
    if (!m_stream.read(bytes, static_cast<std::streamsize>(count)))
        throw InputError("{} cannot be read to its end.", m_file.string());
    m_position += count;
}

void RecordReader::requireLeft(std::uint64_t count) const
{
    if (count <= m_size - m_position)
        return;
    if (m_recordStart == 0)
        throw InputError("{} is cut short before its first event, or is not a TensorBoard event file.",
                         m_file.string());
    throw InputError("{} is cut short after byte {}, or is still being written. The events before that were read.",
                     m_file.string(), formatCount(static_cast<std::int64_t>(m_recordStart)));
}

} // namespace strata::tensorboard
