#include "exchange/hub/download/Client.h"

#include "core/Error.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace strata::hub {
namespace {

constexpr int maxRedirects = 10;

std::string variable(const char* name, const std::string& otherwise = {})
{
    const char* value = std::getenv(name);
    return value && *value != 0 ? value : otherwise;
}

std::string pathVariable(const char* name, const std::string& otherwise)
{
    const std::string path = variable(name, otherwise);
    return path.starts_with("~/") ? variable("HOME") + path.substr(1) : path;
}

bool isSwitchedOn(const char* name)
{
    const std::string value = data::lowerAscii(variable(name));
    return value == "1" || value == "on" || value == "yes" || value == "true";
}

std::string tokenOf(const std::string& home)
{
    if (isSwitchedOn("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
        return {};
    std::string token = variable("HF_TOKEN");
    if (token.empty())
        std::getline(std::ifstream(pathVariable("HF_TOKEN_PATH", home + "/token")), token);
    // A line break would start a header of its own.
    std::erase_if(token, [](unsigned char c) { return c <= ' '; });
    return token;
}

/// The scheme, the host and the port.
std::string originOf(const std::string& url)
{
    return data::lowerAscii(url.substr(0, url.find('/', url.find("//") + 2)));
}

} // namespace

HubClient::HubClient()
    : m_endpoint(variable("HF_ENDPOINT", "https://huggingface.co")), m_isOffline(isSwitchedOn("HF_HUB_OFFLINE"))
{
    m_endpoint.erase(m_endpoint.find_last_not_of('/') + 1);
    if (!m_endpoint.starts_with("https://") && !m_endpoint.starts_with("http://"))
        throw InputError("HF_ENDPOINT must start with https:// or http://, but is {}.", data::inQuotes(m_endpoint));
    const std::string home = pathVariable("HF_HOME", variable("XDG_CACHE_HOME", "~/.cache") + "/huggingface");
    m_cache = pathVariable("HF_HUB_CACHE", variable("HUGGINGFACE_HUB_CACHE", home + "/hub"));
    m_token = tokenOf(home);
}

HttpResponse HubClient::send(HttpRequest request) const
{
    const auto sendOnce = moduleFunction<decltype(strataSendRequest)>("download", "strataSendRequest");
    std::map<std::string, std::string> told;
    for (int redirects = 0; redirects <= maxRedirects; ++redirects) {
        HttpRequest hop = request;
        if (hasToken() && originOf(hop.url) == originOf(m_endpoint))
            hop.headers.push_back("Authorization: Bearer " + m_token);
        HttpResponse response;
        sendOnce(hop, response);
        for (const auto& [name, value] : told)
            response.headers[name] = value;
        if (response.location.empty())
            return response;
        if (!request.receive && response.headers.contains("x-linked-size"))
            return {.status = 200, .headers = response.headers};
        if (request.url.starts_with("https:") && !response.location.starts_with("https:"))
            return {.failure = "it redirects to an address that is not encrypted"};
        request.url = response.location;
        told = response.headers;
        std::erase_if(told, [](const auto& header) { return !header.first.starts_with("x-"); });
    }
    return {.failure = "it redirects without end"};
}

} // namespace strata::hub
