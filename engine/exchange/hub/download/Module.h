#pragma once

#include "core/Module.h"
#include "core/Progress.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

/// What the module "download" offers. It is the only user of libcurl, which brings thirty libraries with it.
namespace strata::hub {

struct HttpRequest {
    std::string url;
    /// Each is a whole line: "Range: bytes=100-".
    std::vector<std::string> headers;
    /// It takes the body of a success piece by piece, and returns whether to go on. Without it, the request is a HEAD.
    std::function<bool(int status, std::string_view bytes)> receive;
    /// It is called at least once a second. What it or `receive` throws ends the request, and passes through.
    std::function<void()> poll;
};

struct HttpResponse {
    /// It is 0 if no answer came.
    int status = 0;
    /// Their names are in lower case.
    std::map<std::string, std::string> headers;
    /// A redirect leads to this absolute address.
    std::string location;
    /// It says why no answer came, or why the answer broke off.
    std::string failure;

    bool isSuccess() const { return status == 200 || status == 206; }
    std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

} // namespace strata::hub

/// Follows no redirect.
STRATA_MODULE_EXPORT void strataSendRequest(const strata::hub::HttpRequest& request,
                                            strata::hub::HttpResponse& response);

/// Gives the digest of `prefix` and then the file, in hexadecimal. `algorithm` is "sha256" or "sha1".
STRATA_MODULE_EXPORT void strataDigestFile(const char* algorithm, const std::string& prefix,
                                           const std::filesystem::path& file, const strata::Progress& progress,
                                           std::string& digest);
