#pragma once

#include "core/LentTensors.h"

#include <filesystem>

namespace strata {

using Metadata = std::map<std::string, std::string>;

/// The metadata key of the CRC-32 of the whole file, taken while the key's own eight digits are zeros.
constexpr const char* checksumKey = "strata.crc32";

enum class Checksum { None, Included };

/// Writes float32, atomically. Throws std::system_error, naming the file.
void writeSafetensors(const std::filesystem::path& file, const LentTensors& tensors, Metadata metadata = {},
                      Checksum checksum = Checksum::None);

/// Every fault of the file is an InputError that names it. A failure to read it is a ReadError.
class SafetensorsReader {
public:
    /// Reads the header, and checks that it describes just the bytes that follow it.
    explicit SafetensorsReader(std::filesystem::path file);

    const Metadata& metadata() const { return m_metadata; }
    std::map<std::string, Shape> shapes() const;

    /// Any floating-point or integer type comes as float.
    Tensor read(const std::string& name) const;

    /// Reads the whole file, if it has a checksum.
    void verifyChecksum() const;

private:
    struct ElementType;
    struct Entry {
        const ElementType* type = nullptr;
        Shape shape;
        /// Counted from the end of the header.
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
    };

    void parseHeader();
    void checkLayout() const;
    [[noreturn]] void damaged(const std::string& cause) const;

    std::filesystem::path m_file;
    /// With the eight bytes that give its length.
    std::string m_header;
    std::uint64_t m_dataBytes = 0;
    Metadata m_metadata;
    std::map<std::string, Entry> m_entries;
};

} // namespace strata
