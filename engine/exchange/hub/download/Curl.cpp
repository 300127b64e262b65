#include "exchange/hub/download/Module.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace strata::hub {
namespace {

constexpr long connectSeconds = 10;
constexpr long silentSeconds = 30;

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

/// libcurl reads the variables for proxies by itself, but not those for certificates.
void trustSystemCertificates(CURL* curl)
{
    for (const char* variable : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
        if (const char* file = std::getenv(variable); file && *file != 0)
            curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    }
    if (const char* folder = std::getenv("SSL_CERT_DIR"); folder && *folder != 0)
        curl_easy_setopt(curl, CURLOPT_CAPATH, folder);
}

std::string absoluteUrl(const std::string& base, const std::string& reference)
{
    const Owned<CURLU> url(curl_url(), curl_url_cleanup);
    char* text = nullptr;
    if (curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
        curl_url_set(url.get(), CURLUPART_URL, reference.c_str(), 0) != CURLUE_OK ||
        curl_url_get(url.get(), CURLUPART_URL, &text, 0) != CURLUE_OK)
        return {};
    const Owned<void> owner(text, curl_free);
    return text;
}

class CurlTransfer {
public:
    explicit CurlTransfer(const HttpRequest& request) : m_request(request)
    {
        CURL* curl = m_curl.get();
        if (!curl)
            throw std::runtime_error("libcurl cannot start.");
        for (const std::string& line : request.headers)
            m_headers.reset(curl_slist_append(m_headers.release(), line.c_str()));
        curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
        curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, m_headers.get());
        curl_easy_setopt(curl, CURLOPT_USERAGENT, "strata/" STRATA_VERSION);
        curl_easy_setopt(curl, CURLOPT_NOBODY, request.receive ? 0L : 1L);
        curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, connectSeconds);
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, silentSeconds);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, m_failure.data());
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &CurlTransfer::onBytes);
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, request.poll ? 0L : 1L);
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, &CurlTransfer::onProgress);
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, this);
        trustSystemCertificates(curl);
    }

    HttpResponse perform()
    {
        const CURLcode result = curl_easy_perform(m_curl.get());
        if (m_thrown)
            std::rethrow_exception(m_thrown);

        HttpResponse response{.status = status()};
        for (curl_header* line = nullptr; (line = curl_easy_nextheader(m_curl.get(), CURLH_HEADER, -1, line));) {
            std::string name = line->name;
            std::ranges::transform(name, name.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; });
            response.headers.emplace(name, line->value);
        }
        if (response.status / 100 == 3 && response.headers.contains("location"))
            response.location = absoluteUrl(m_request.url, response.header("location"));
        if (result != CURLE_OK && result != CURLE_WRITE_ERROR)
            response.failure = m_failure.front() != 0 ? m_failure.data() : curl_easy_strerror(result);
        return response;
    }

private:
    int status() const
    {
        long code = 0;
        curl_easy_getinfo(m_curl.get(), CURLINFO_RESPONSE_CODE, &code);
        return static_cast<int>(code);
    }

    /// No exception may unwind through libcurl, which is C.
    template <typename Step>
    bool succeeds(const Step& step)
    {
        try {
            return !m_thrown && step();
        } catch (...) {
            m_thrown = std::current_exception();
            return false;
        }
    }

    static std::size_t onBytes(char* bytes, std::size_t /*one*/, std::size_t count, void* transfer)
    {
        auto& self = *static_cast<CurlTransfer*>(transfer);
        const HttpResponse head{.status = self.status()};
        const auto take = [&] { return self.m_request.receive(head.status, {bytes, count}); };
        return head.isSuccess() && self.succeeds(take) ? count : 0;
    }

    static int onProgress(void* transfer, curl_off_t, curl_off_t, curl_off_t, curl_off_t)
    {
        auto& self = *static_cast<CurlTransfer*>(transfer);
        const auto poll = [&] {
            self.m_request.poll();
            return true;
        };
        return self.succeeds(poll) ? 0 : 1;
    }

    const HttpRequest& m_request;
    std::array<char, CURL_ERROR_SIZE> m_failure{};
    std::exception_ptr m_thrown;
    Owned<curl_slist> m_headers{nullptr, curl_slist_free_all};
    Owned<CURL> m_curl{curl_easy_init(), curl_easy_cleanup};
};

} // namespace
} // namespace strata::hub

void strataSendRequest(const strata::hub::HttpRequest& request, strata::hub::HttpResponse& response)
{
    response = strata::hub::CurlTransfer(request).perform();
}
