#include "data/dicom/Headers.h"
#include "data/dicom/Pixels.h"

#include <gdcmPixmapReader.h>
#include <gdcmTrace.h>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>

// Answers the requests of data/formats/DicomHeader.h on the socket that is its standard input, until that is closed.
namespace strata::dicom {
namespace {

using data::DicomFault;
using data::DicomHeader;

/// GDCM takes a file that ends within an element for a whole one.
class WatchedFile : public std::filebuf {
public:
    bool endedEarly() const { return m_endedEarly; }

protected:
    std::streamsize xsgetn(char* into, std::streamsize count) override
    {
        constexpr std::streamsize tagBytes = 4;
        const std::streamsize read = std::filebuf::xsgetn(into, count);
        m_endedEarly = m_endedEarly || (read < count && count > tagBytes);
        return read;
    }

private:
    bool m_endedEarly = false;
};

template <typename Value>
void send(std::span<const Value> values)
{
    for (std::span<const std::byte> rest = std::as_bytes(values); !rest.empty();) {
        const ssize_t sent = write(STDIN_FILENO, rest.data(), rest.size());
        if (sent <= 0)
            _exit(0);
        rest = rest.subspan(sent);
    }
}

void send(const DicomHeader& header)
{
    send(std::span(&header, 1));
}

/// A damaged length would have GDCM fill gigabytes, or loop for ever.
void allow(double bytes)
{
    constexpr double base = 512 << 20;
    constexpr double bytesPerSecond = 1e6;
    rlimit memory{};
    getrlimit(RLIMIT_DATA, &memory);
    memory.rlim_cur = std::min(static_cast<rlim_t>(base + bytes), memory.rlim_max);
    setrlimit(RLIMIT_DATA, &memory);
    const itimerval time{.it_value = {.tv_sec = static_cast<time_t>(10 + bytes / bytesPerSecond)}};
    setitimer(ITIMER_PROF, &time, nullptr);
}

void answer(data::DicomRequest request, const std::string& path)
{
    WatchedFile file;
    if (!file.open(path, std::ios::in | std::ios::binary))
        return send({.fault = DicomFault::Unreadable});
    const auto bytes = static_cast<double>(std::filesystem::file_size(path));
    std::istream stream(&file);
    gdcm::Reader start;
    start.SetStream(stream);
    allow(16 * bytes);
    const gdcm::Tag pixelData(0x7FE0, 0x0010);
    if (!start.ReadUpToTag(pixelData, {pixelData}))
        return send({.fault = file.endedEarly() ? DicomFault::Truncated : DicomFault::Damaged});
    const gdcm::DataSet& attributes = start.GetFile().GetDataSet();
    const DicomHeader header = headerOf(attributes);
    const bool isDeflated = start.GetFile().GetHeader().GetDataSetTransferSyntax().IsEncoded();
    if (header.fault != DicomFault::None)
        return send({.fault = file.endedEarly() && !isDeflated ? DicomFault::Truncated : header.fault});
    if (request == data::DicomRequest::Frames) {
        const std::vector<data::DicomFrame> frames = framesOf(attributes, header.frames);
        send(header);
        return send(std::span(frames));
    }

    allow(16 * bytes + 24.0 * header.frames * header.rows * header.columns * header.channels);
    stream.clear();
    stream.seekg(0);
    gdcm::PixmapReader whole;
    whole.SetStream(stream);
    const bool isRead = whole.Read();
    if (file.endedEarly() && !isDeflated)
        return send({.fault = DicomFault::Truncated});
    if (!isRead)
        return send({.fault = DicomFault::Undecodable});
    const Pixels pixels(whole.GetPixmap(), attributes, header);
    send(header);
    for (int index = 0; index < header.frames; ++index)
        send(std::span<const float>(pixels.frame(index)));
}

} // namespace
} // namespace strata::dicom

int main()
{
    using namespace strata;
    // Strata decides when to stop, and would take this program's death for a damaged file.
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
        std::signal(number, SIG_IGN);
    prctl(PR_SET_DUMPABLE, 0);
    gdcm::Trace::WarningOff();
    gdcm::Trace::ErrorOff();
    for (std::string request; std::getline(std::cin, request, '\0') && !request.empty();) {
        try {
            dicom::answer(static_cast<data::DicomRequest>(request.front()), request.substr(1));
        } catch (const std::exception&) {
            dicom::send({.fault = data::DicomFault::Undecodable});
            return 0;
        }
    }
}
