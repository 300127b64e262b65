#pragma once

#include <QCryptographicHash>
#include <fmt/core.h>

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace strata::test {

/// Answers HTTP on the loopback interface, one request for each connection.
class LoopbackServer {
public:
    /// `respond` turns the text of a request into all the bytes of the answer, on the server's own thread.
    explicit LoopbackServer(std::function<std::string(const std::string&)> respond) : m_respond(std::move(respond))
    {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        if (::bind(m_socket, generic, size) != 0 || ::listen(m_socket, 8) != 0 ||
            ::getsockname(m_socket, generic, &size) != 0)
            throw std::system_error(errno, std::generic_category(), "The test's server cannot listen");
        m_url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
        m_thread = std::thread([this] { serve(); });
    }

    ~LoopbackServer()
    {
        ::shutdown(m_socket, SHUT_RDWR);
        m_thread.join();
        ::close(m_socket);
    }

    const std::string& url() const { return m_url; }

    /// Gives the text of all requests since the last call.
    std::string takeRequests()
    {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_requests, {});
    }

private:
    void serve()
    {
        for (int connection = 0; (connection = ::accept4(m_socket, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
            std::string request;
            for (char byte = 0; !request.ends_with("\r\n\r\n") && ::read(connection, &byte, 1) == 1;)
                request += byte;
            const std::string answer = answerTo(request);
            ::send(connection, answer.data(), answer.size(), MSG_NOSIGNAL);
            ::close(connection);
        }
    }

    std::string answerTo(const std::string& request)
    {
        const std::scoped_lock lock(m_mutex);
        m_requests += request;
        return m_respond(request);
    }

    std::function<std::string(const std::string&)> m_respond;
    int m_socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    std::string m_url;
    std::mutex m_mutex;
    std::string m_requests;
    std::thread m_thread;
};

/// Serves one model as the hub does: small files by a redirect within itself, and weights by one to another server.
struct LocalHub {
    std::map<std::string, std::string> files;
    std::string commit = std::string(40, 'a');
    /// If it is set, the hub answers everything with it.
    std::string status;
    /// The store drops each connection after so many bytes of weights.
    std::size_t dropsAfter = std::string::npos;
    bool knowsRanges = true;
    bool damagesWeights = false;

    LoopbackServer store{[this](const std::string& request) { return storeAnswer(request); }};
    LoopbackServer front{[this](const std::string& request) { return frontAnswer(request); }};

    std::string hashOf(const std::string& name) const
    {
        const std::string& bytes = files.at(name);
        const bool isLarge = name.ends_with(".safetensors");
        const std::string hashed = isLarge ? bytes : fmt::format("blob {}", bytes.size()) + '\0' + bytes;
        const auto algorithm = isLarge ? QCryptographicHash::Sha256 : QCryptographicHash::Sha1;
        return QCryptographicHash::hash(QByteArray::fromStdString(hashed), algorithm).toHex().toStdString();
    }

    static std::string head(std::string_view itsStatus, std::size_t length, std::string_view more = {})
    {
        return fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n", itsStatus, length, more);
    }

    static std::string fileIn(const std::string& request)
    {
        const std::string line = request.substr(0, request.find(" HTTP/"));
        return line.substr(line.rfind('/') + 1);
    }

    std::string frontAnswer(const std::string& request) const
    {
        const std::string name = fileIn(request);
        if (!status.empty() || !files.contains(name))
            return head(status.empty() ? "404 Not Found" : status, 0);
        const std::string& bytes = files.at(name);
        if (request.find(" /cached/") != std::string::npos) {
            return head("200 OK", bytes.size(), fmt::format("ETag: W/\"{}\"\r\n", hashOf(name))) +
                   (request.starts_with("GET") ? bytes : "");
        }
        if (!name.ends_with(".safetensors"))
            return head("307 Moved", 0, fmt::format("X-Repo-Commit: {}\r\nLocation: /cached/{}\r\n", commit, name));
        return head(
            "302 Found", 0,
            fmt::format("X-Repo-Commit: {}\r\nX-Linked-Etag: \"{}\"\r\nX-Linked-Size: {}\r\nLocation: {}/{}\r\n",
                        commit, hashOf(name), bytes.size(), store.url(), name));
    }

    std::string storeAnswer(const std::string& request) const
    {
        std::string bytes = files.at(fileIn(request));
        bytes.back() = static_cast<char>(bytes.back() ^ (damagesWeights ? 1 : 0));
        const std::string lead = "Range: bytes=";
        const std::size_t range = knowsRanges ? request.find(lead) : std::string::npos;
        if (range == std::string::npos)
            return head("200 OK", bytes.size()) + bytes.substr(0, dropsAfter);
        const std::size_t first = std::stoul(request.substr(range + lead.size()));
        const std::string part =
            fmt::format("Content-Range: bytes {}-{}/{}\r\n", first, bytes.size() - 1, bytes.size());
        return head("206 Partial Content", bytes.size() - first, part) + bytes.substr(first, dropsAfter);
    }
};

} // namespace strata::test
