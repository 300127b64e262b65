#include "core/ReadError.h"
#include "exchange/hub/download/Module.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <fstream>
#include <memory>

void strataDigestFile(const char* algorithm, const std::string& prefix, const std::filesystem::path& file,
                      const strata::Progress& progress, std::string& digest)
{
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    if (!context || EVP_DigestInit(context.get(), EVP_get_digestbyname(algorithm)) != 1)
        throw std::runtime_error(fmt::format("OpenSSL offers no {}.", algorithm));
    EVP_DigestUpdate(context.get(), prefix.data(), prefix.size());

    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file));
    std::ifstream stream(file, std::ios::binary);
    std::string chunk(1 << 20, '\0');
    for (std::int64_t done = 0; done < size; done += stream.gcount()) {
        strata::report(progress, "Verifying", done, size);
        if (stream.read(chunk.data(), std::ssize(chunk)).gcount() == 0)
            throw strata::ReadError(file, {errno, std::generic_category()});
        EVP_DigestUpdate(context.get(), chunk.data(), stream.gcount());
    }
    std::vector<unsigned char> bytes(EVP_MD_CTX_get_size(context.get()));
    EVP_DigestFinal(context.get(), bytes.data(), nullptr);
    digest = fmt::format("{:02x}", fmt::join(bytes, ""));
}
