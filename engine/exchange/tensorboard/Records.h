#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

/// The framing of an event file: each record is its length, a checksum of that, its bytes, and a checksum of those.
namespace strata::tensorboard {

void appendRecord(std::string& bytes, std::string_view record);

/// Holds one record at a time, so a file may be larger than memory.
class RecordReader {
public:
    /// Throws InputError if the file cannot be read.
    explicit RecordReader(const std::filesystem::path& file);

    /// False at the end. Throws InputError for a record that is cut short or damaged.
    bool next(std::string& record);
    /// Throws the InputError that says that the last record is none of TensorBoard's.
    [[noreturn]] void reject() const;

private:
    void read(char* bytes, std::uint64_t count);
    void requireLeft(std::uint64_t count) const;

    std::filesystem::path m_file;
    std::ifstream m_stream;
    std::uint64_t m_size = 0;
    std::uint64_t m_position = 0;
    std::uint64_t m_recordStart = 0;
};

} // namespace strata::tensorboard
