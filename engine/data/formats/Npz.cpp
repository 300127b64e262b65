#include "data/formats/Npz.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Npy.h"

#include <zip.h>

namespace strata::data {
namespace {

constexpr std::string_view ending = ".npy";

class Member {
public:
    Member(zip_t* archive, zip_uint64_t index, std::string name)
        : m_file(zip_fopen_index(archive, index, 0), zip_fclose), m_name(std::move(name))
    {
        if (!m_file)
            throw InputError("{}: it cannot be read: {}.", m_name, zip_strerror(archive));
    }

    std::size_t read(std::span<char> into)
    {
        const zip_int64_t count = zip_fread(m_file.get(), into.data(), into.size());
        if (count < 0)
            throw InputError("{}: it is damaged: {}.", m_name, zip_file_strerror(m_file.get()));
        return count;
    }

private:
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> m_file;
    std::string m_name;
};

} // namespace

bool isZip(std::string_view head)
{
    return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06");
}

Npz::Npz(const std::filesystem::path& file)
    : m_bytes(Bytes::plain(file)), m_stream(std::fopen(file.c_str(), "rbe")), m_archive(nullptr, zip_discard)
{
    zip_source_t* source = m_stream ? zip_source_filep_create(m_stream, 0, -1, nullptr) : nullptr;
    m_archive.reset(source ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr);
    if (!m_archive) {
        zip_source_free(source);
        throw InputError("{}: this .npz file is truncated or damaged.", m_bytes.name());
    }
    for (zip_int64_t index = 0; index < zip_get_num_entries(m_archive.get(), 0); ++index) {
        const char* stored = zip_get_name(m_archive.get(), index, 0);
        if (const std::string_view name = stored ? stored : ""; name.ends_with(ending))
            m_names.emplace_back(name.substr(0, name.size() - ending.size()));
    }
    if (m_names.empty())
        throw InputError("{}: this zip file holds no NumPy arrays. Unpack it, or save a sheet as CSV.", m_bytes.name());
}

Array Npz::open(const std::string& name, const Progress& progress) const
{
    zip_stat_t status;
    if (zip_stat(m_archive.get(), (name + std::string(ending)).c_str(), 0, &status) != 0)
        throw InputError(R"({}: it has no array "{}". {})", m_bytes.name(), name, suggestion(name, m_names));
    const std::string place = fmt::format("{}, array {}", m_bytes.name(), name);
    Member member(m_archive.get(), status.index, place);

    if (status.comp_method == ZIP_CM_STORE) {
        // libzip does not tell where a member lies, but after its first byte the stream does.
        char first = 0;
        member.read({&first, 1});
        return openNpy(m_bytes.slice(ftello(m_stream) - 1, static_cast<std::int64_t>(status.size), place));
    }
    if (status.size > maxUnpackedBytes) {
        throw InputError("{}: it expands to more than the limit of {}. Save it without compression.", place,
                         formatBytes(maxUnpackedBytes));
    }
    const auto size = static_cast<std::int64_t>(status.size);
    return openNpy(Bytes::unpack([&](std::span<char> into) { return member.read(into); }, place, size, size, progress));
}

void writeZip(const std::filesystem::path& file, const std::map<std::string, std::filesystem::path>& members)
{
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr),
                                                     zip_discard);
    const auto require = [&](bool done) {
        if (!done) {
            throw std::runtime_error(fmt::format("{} cannot be written: {}.", file.string(),
                                                 archive ? zip_strerror(archive.get()) : "it cannot be opened"));
        }
    };
    require(archive != nullptr);
    for (const auto& [name, path] : members) {
        zip_source_t* source = zip_source_file(archive.get(), path.c_str(), 0, -1);
        const zip_int64_t index = source ? zip_file_add(archive.get(), name.c_str(), source, 0) : -1;
        if (index < 0)
            zip_source_free(source);
        require(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    // Closing writes the file under another name and renames it, and on success frees the archive.
    require(zip_close(archive.get()) == 0);
    std::ignore = archive.release();
}

} // namespace strata::data
