#pragma once

#include "exchange/hub/download/Module.h"

namespace strata::hub {

/// Which hub is asked, and as whom. The variables and their defaults are those of the hub's own clients.
class HubClient {
public:
    /// Reads the environment, and the token's file.
    HubClient();

    /// It has no slash at its end.
    const std::string& endpoint() const { return m_endpoint; }
    const std::filesystem::path& cache() const { return m_cache; }
    bool isOffline() const { return m_isOffline; }
    bool hasToken() const { return !m_token.empty(); }

    /// Follows redirects, and shows the token to the endpoint's own host alone. The response keeps the hub's "x-"
    /// headers from along the way. A HEAD ends, as a success, at a redirect that describes the file in those.
    HttpResponse send(HttpRequest request) const;

private:
    std::string m_endpoint;
    std::filesystem::path m_cache;
    std::string m_token;
    bool m_isOffline = false;
};

} // namespace strata::hub
