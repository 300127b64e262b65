#pragma once

#include "data/formats/Array.h"

#include <cstdio>
#include <map>

struct zip;

namespace strata::data {

bool isZip(std::string_view head);

/// A zip file of NumPy arrays.
class Npz {
public:
    explicit Npz(const std::filesystem::path& file);

    /// Without ".npy", in the file's order.
    const std::vector<std::string>& names() const { return m_names; }
    /// A compressed array is inflated, and any other is read where it lies. It may outlive this object.
    Array open(const std::string& name, const Progress& progress) const;

private:
    Bytes m_bytes;
    /// Owned by the archive.
    std::FILE* m_stream = nullptr;
    std::unique_ptr<zip, void (*)(zip*)> m_archive;
    std::vector<std::string> m_names;
};

/// Packs files into a new zip file without compression. The keys are their names there. Throws std::runtime_error.
void writeZip(const std::filesystem::path& file, const std::map<std::string, std::filesystem::path>& members);

} // namespace strata::data
