#pragma once

#include "exchange/hub/download/Blobs.h"
#include "exchange/hub/download/Client.h"

#include <optional>
#include <stdexcept>

namespace strata {

/// The hub cannot be reached, and the cache lacks what is needed. Nothing is wrong with the model or its name.
class HubUnreachable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace hub {

/// One commit of a model on the hub, by way of the cache. Where the hub does not give it, the cache alone serves.
class HubRepository {
public:
    /// `name` is OWNER/NAME, with or without @REVISION. Throws InputError or HubUnreachable.
    HubRepository(std::string_view name, const Progress& progress);

    static bool isCached(std::string_view name);

    const std::string& commit() const { return m_commit; }
    /// What is fetched appears here, under its name.
    std::filesystem::path folder() const { return m_root / "snapshots" / m_commit; }
    /// It is a clause that says why the cache alone serves, or else empty.
    const std::string& whyOffline() const { return m_whyOffline; }

    /// `name` must be plain. Gives none if the commit, or offline the cache, has no such file.
    std::optional<HubFile> find(const std::string& name, const Progress& progress) const;
    std::int64_t missingBytes(const HubFile& file) const;
    /// Verifies the file, and first downloads what the cache lacks of it. What a failure leaves is resumed.
    void fetch(const HubFile& file, const Progress& progress) const;
    /// Makes this the commit that is used offline. It is for when all is fetched, so that an older one serves till
    /// then.
    void keep() const;

    /// Says that the cache lacks the model, and that it cannot be downloaded for the reason in that clause.
    [[noreturn]] void failUncached(const std::string& cause) const;

private:
    HttpResponse ask(const std::string& name, const Progress& progress) const;
    std::string urlOf(const std::string& name) const;
    std::string cachedCommit() const;
    std::string describe(const HttpResponse& failed) const;
    [[noreturn]] void fail(const HttpResponse& failed) const;
    void download(const HubFile& file, const std::filesystem::path& blob, const Progress& progress) const;
    HttpResponse extend(const HubFile& file, const std::filesystem::path& partial, const Progress& progress) const;

    HubClient m_client;
    std::string m_name;
    std::string m_revision;
    std::filesystem::path m_root;
    std::string m_commit;
    std::string m_whyOffline;
};

} // namespace hub
} // namespace strata
