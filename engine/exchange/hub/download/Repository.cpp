#include "exchange/hub/download/Repository.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"

#include <fstream>
#include <utility>

namespace strata::hub {
namespace {

namespace fs = std::filesystem;

/// The cache joins an owner and a name with two hyphens, so neither may have those.
bool isRepositoryWord(std::string_view word)
{
    return isPlainName(word) && word.find("--") == std::string_view::npos;
}

std::string hashIn(const HttpResponse& response)
{
    std::string tag = response.header(response.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag");
    std::erase(tag, '"');
    return tag.starts_with("W/") ? tag.substr(2) : tag;
}

fs::path rootOf(const HubClient& client, std::string_view name)
{
    const std::string_view owner = takeUntil(name, '/');
    return client.cache() / fmt::format("models--{}--{}", owner, name);
}

fs::path partialOf(const fs::path& blob)
{
    return blob.string() + ".incomplete";
}

} // namespace

HubRepository::HubRepository(std::string_view name, const Progress& progress)
{
    std::string_view revision = name;
    m_name = takeUntil(revision, '@');
    m_revision = m_name == name ? "main" : revision;
    std::string_view model = m_name;
    const std::string_view owner = takeUntil(model, '/');
    if (!isRepositoryWord(owner) || !isRepositoryWord(model) || !isPlainName(m_revision)) {
        throw InputError("{} is not the name of a model on the hub. Give hf:OWNER/NAME, such as "
                         "hf:timm/resnet18.a1_in1k, and after it any @REVISION.",
                         data::inQuotes(name));
    }
    m_root = rootOf(m_client, m_name);

    m_commit = cachedCommit();
    if (m_client.isOffline()) {
        m_whyOffline = "HF_HUB_OFFLINE is set";
        if (m_commit.empty())
            failUncached(m_whyOffline);
        return;
    }
    HttpResponse response = ask("config.json", progress);
    if (response.isSuccess() && !isPlainName(response.header("x-repo-commit")))
        response = {.failure = "it names no commit, as a hub would"};
    if (response.isSuccess())
        m_commit = response.header("x-repo-commit");
    else if (m_commit.empty())
        fail(response);
    else
        m_whyOffline = describe(response);
}

bool HubRepository::isCached(std::string_view name)
{
    return bytesAt(rootOf(HubClient(), name) / "refs/main") > 0;
}

std::optional<HubFile> HubRepository::find(const std::string& name, const Progress& progress) const
{
    if (!m_whyOffline.empty()) {
        std::error_code noLink;
        const std::string blob = fs::read_symlink(folder() / name, noLink).filename().string();
        const HubFile file{name, bytesAt(folder() / name), isHash(blob) ? blob : ""};
        return file.bytes < 0 ? std::nullopt : std::optional(file);
    }
    const HttpResponse response = ask(name, progress);
    if (response.status == 404)
        return {};
    if (!response.isSuccess())
        fail(response);
    if (response.header("x-repo-commit") != m_commit)
        throw std::runtime_error(fmt::format("hf:{} was changed on the hub just now. Try again.", m_name));
    const std::string size =
        response.header(response.headers.contains("x-linked-size") ? "x-linked-size" : "content-length");
    HubFile file{name, parseNumber<std::int64_t>(size).value_or(-1), hashIn(response)};
    if (file.bytes < 0 || !isHash(file.hash))
        throw std::runtime_error(fmt::format("{} gives no size or no hash for {} of hf:{}, so it cannot be verified.",
                                             m_client.endpoint(), name, m_name));
    return file;
}

std::int64_t HubRepository::missingBytes(const HubFile& file) const
{
    const fs::path blob = m_root / "blobs" / file.hash;
    if (bytesAt(folder() / file.name) == file.bytes || bytesAt(blob) == file.bytes)
        return 0;
    return file.bytes - std::clamp<std::int64_t>(bytesAt(partialOf(blob)), 0, file.bytes);
}

void HubRepository::fetch(const HubFile& file, const Progress& progress) const
{
    const fs::path link = folder() / file.name;
    if (holdsFile(link, file, progress))
        return;
    if (!m_whyOffline.empty())
        throw HubUnreachable(
            fmt::format("{} is damaged, and cannot be downloaded again: {}.", link.string(), m_whyOffline));

    const BlobLock lock(m_client.cache() / ".locks" / m_root.filename() / (file.hash + ".lock"), progress);
    const fs::path blob = m_root / "blobs" / file.hash;
    if (!holdsFile(blob, file, progress))
        download(file, blob, progress);
    const fs::path target = fs::path("../../blobs") / file.hash;
    std::error_code noLink;
    if (fs::read_symlink(link, noLink) == target)
        return;
    fs::create_directories(folder());
    fs::remove(link);
    fs::create_symlink(target, link, noLink);
    if (noLink)
        fs::rename(blob, link);
}

void HubRepository::keep() const
{
    if (cachedCommit() == m_commit)
        return;
    fs::create_directories(m_root / "refs");
    writeFileAtomically(m_root / "refs" / m_revision, m_commit);
}

void HubRepository::failUncached(const std::string& cause) const
{
    throw HubUnreachable(fmt::format("hf:{} is not in the cache, {}, and cannot be downloaded: {}. Try again with a "
                                     "network, or start from a template, which trains from scratch.",
                                     m_name, m_client.cache().string(), cause));
}

HttpResponse HubRepository::ask(const std::string& name, const Progress& progress) const
{
    return m_client.send({.url = urlOf(name), .poll = [&] { report(progress, "Asking the hub", 0); }});
}

std::string HubRepository::urlOf(const std::string& name) const
{
    return fmt::format("{}/{}/resolve/{}/{}", m_client.endpoint(), m_name, m_revision, name);
}

std::string HubRepository::cachedCommit() const
{
    std::string named = m_revision;
    std::ifstream(m_root / "refs" / m_revision) >> named;
    std::error_code absent;
    return isPlainName(named) && fs::is_directory(m_root / "snapshots" / named, absent) ? named : "";
}

std::string HubRepository::describe(const HttpResponse& failed) const
{
    if (failed.failure.empty())
        return fmt::format("{} answers with the status {}", m_client.endpoint(), failed.status);
    return fmt::format("{} cannot be reached ({})", m_client.endpoint(), data::printable(failed.failure));
}

void HubRepository::fail(const HttpResponse& failed) const
{
    if (failed.status == 401 || failed.status == 403) {
        throw InputError("hf:{} does not exist on {}, or is private or gated. Check its name, accept any terms on its "
                         "page, and {}.",
                         m_name, m_client.endpoint(),
                         m_client.hasToken() ? "check your token" : "set HF_TOKEN to your access token");
    }
    if (failed.status == 404)
        throw InputError("{} has no model {} with a config.json{}. Check its name.", m_client.endpoint(), m_name,
                         m_revision == "main" ? "" : " at the revision " + m_revision);
    failUncached(describe(failed));
}

void HubRepository::download(const HubFile& file, const fs::path& blob, const Progress& progress) const
{
    const fs::path partial = partialOf(blob);
    fs::create_directories(blob.parent_path());
    // A resumed download gets a second try, as the fault may lie in what an earlier one left.
    for (bool isFresh = false; !isFresh;) {
        isFresh = bytesAt(partial) <= 0;
        for (std::int64_t before = bytesAt(partial); before < file.bytes; before = bytesAt(partial)) {
            const HttpResponse response = extend(file, partial, progress);
            const std::int64_t after = bytesAt(partial);
            if (after == file.bytes || after > std::max<std::int64_t>(before, 0))
                continue;
            if (response.status / 100 == 4 && after == 0)
                fail(response);
            throw HubUnreachable(fmt::format("The download of {} of hf:{} stopped at {} of {}: {}. Another try goes on "
                                             "from there.",
                                             file.name, m_name, formatBytes(after), formatBytes(file.bytes),
                                             describe(response)));
        }
        if (holdsFile(partial, file, progress)) {
            fs::rename(partial, blob);
            return;
        }
        fs::remove(partial);
    }
    throw std::runtime_error(fmt::format(
        "The download of {} of hf:{} is damaged: its checksum is not the hub's. Try again.", file.name, m_name));
}

HttpResponse HubRepository::extend(const HubFile& file, const fs::path& partial, const Progress& progress) const
{
    std::ofstream stream(partial, std::ios::binary | std::ios::app);
    const auto requireWritten = [&] {
        if (!stream.flush())
            throw std::system_error(errno, std::generic_category(), partial.string() + " cannot be written");
    };
    requireWritten();
    std::int64_t done = bytesAt(partial);
    const std::string task = "Downloading " + file.name;

    HttpRequest request{.url = urlOf(file.name),
                        .poll = [&] { report(progress, task, std::min(done, file.bytes), file.bytes); }};
    if (done > 0)
        request.headers.push_back(fmt::format("Range: bytes={}-", done));
    request.receive = [&, isFirst = true](int status, std::string_view bytes) mutable {
        // A server that knows no ranges sends the whole file.
        if (std::exchange(isFirst, false) && status == 200)
            fs::resize_file(partial, done = 0);
        stream << bytes;
        requireWritten();
        done += std::ssize(bytes);
        request.poll();
        return done <= file.bytes;
    };
    return m_client.send(request);
}

} // namespace strata::hub
