#include "data/formats/DicomDecoder.h"

#include "core/Error.h"
#include "core/Places.h"
#include "core/Text.h"
#include "data/formats/Limits.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <mutex>
#include <unordered_map>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

/// One running copy of the program in engine/data/dicom.
class DecoderProcess {
public:
    DecoderProcess()
    {
        std::string program = installedFile(STRATA_MODULE_DIR) / "strata-dicom";
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throw std::system_error(errno, std::generic_category(), "The DICOM decoder cannot be reached");
        m_socket = ends[0];
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
        const std::array<char*, 2> arguments{program.data(), nullptr};
        const int error = posix_spawn(&m_process, program.c_str(), &actions, nullptr, arguments.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        if (error != 0) {
            close(m_socket);
            throw std::system_error(error, std::generic_category(), program + " cannot be started");
        }
    }

    ~DecoderProcess()
    {
        close(m_socket);
        kill(m_process, SIGKILL);
        waitpid(m_process, nullptr, 0);
    }

    DecoderProcess(const DecoderProcess&) = delete;
    DecoderProcess& operator=(const DecoderProcess&) = delete;

    DicomHeader ask(DicomRequest request, const fs::path& path) const
    {
        const std::string text = static_cast<char>(request) + fs::absolute(path).string();
        DicomHeader header;
        const bool isSent = TEMP_FAILURE_RETRY(send(m_socket, text.c_str(), text.size() + 1, MSG_NOSIGNAL)) > 0;
        return isSent && receive(std::span(&header, 1)) ? header : DicomHeader{.fault = DicomFault::Damaged};
    }

    /// Returns false if the process has died.
    template <typename Value>
    bool receive(std::span<Value> values) const
    {
        for (std::span<std::byte> rest = std::as_writable_bytes(values); !rest.empty();) {
            const ssize_t read = TEMP_FAILURE_RETRY(recv(m_socket, rest.data(), rest.size(), MSG_WAITALL));
            if (read <= 0)
                return false;
            rest = rest.subspan(read);
        }
        return true;
    }

private:
    int m_socket = -1;
    pid_t m_process = 0;
};

[[noreturn]] void refuseDicom(const fs::path& path, DicomFault fault)
{
    const std::unordered_map<DicomFault, std::string> causes{
        {DicomFault::Unreadable, "the file cannot be opened"},
        {DicomFault::Truncated, "the DICOM file is truncated"},
        {DicomFault::TooLarge, fmt::format("the DICOM file is past the limit of {} frames and {} values",
                                           formatCount(maxDicomFrames), formatCount(maxSampleValues))},
        {DicomFault::Undecodable, "the DICOM file is damaged, or of a kind that cannot be decoded"}};
    throw InputError("{}: {}.", path.string(), causes.contains(fault) ? causes.at(fault) : "the DICOM file is damaged");
}

/// Has a decoder answer, and `readRest` take what follows the header. Only a decoder that has done well is used again.
void consult(DicomRequest request, const fs::path& path,
             const std::function<bool(const DecoderProcess&, const DicomHeader&)>& readRest)
{
    static std::mutex mutex;
    static std::vector<std::unique_ptr<DecoderProcess>> idle;
    std::unique_ptr<DecoderProcess> decoder;
    if (const std::lock_guard lock(mutex); !idle.empty()) {
        decoder = std::move(idle.back());
        idle.pop_back();
    }
    DicomHeader header = decoder ? decoder->ask(request, path) : DicomHeader{.fault = DicomFault::Damaged};
    if (header.fault == DicomFault::Damaged) { // An earlier file may be to blame.
        decoder = std::make_unique<DecoderProcess>();
        header = decoder->ask(request, path);
    }
    if ((header.fault != DicomFault::None && header.fault != DicomFault::NoPixels) || !readRest(*decoder, header))
        refuseDicom(path, header.fault);
    const std::lock_guard lock(mutex);
    idle.push_back(std::move(decoder));
}

std::shared_ptr<const DicomFile> readDicomHeader(const fs::path& path)
{
    auto file = std::make_shared<DicomFile>();
    file->path = path;
    consult(DicomRequest::Frames, path, [&](const DecoderProcess& decoder, const DicomHeader& header) {
        file->header = header;
        file->frames.resize(std::clamp(header.frames, 0, maxDicomFrames));
        return decoder.receive(std::span(file->frames));
    });
    return file;
}

} // namespace

std::shared_ptr<const DicomFile> openDicom(const fs::path& path)
{
    constexpr std::size_t mostRemembered = 300'000;
    using Version = std::pair<std::uintmax_t, fs::file_time_type>;
    static std::mutex mutex;
    static std::unordered_map<std::string, std::pair<Version, std::shared_ptr<const DicomFile>>> remembered;
    std::error_code unknown;
    const Version version{fs::file_size(path, unknown), fs::last_write_time(path, unknown)};
    if (const std::lock_guard lock(mutex); remembered.contains(path) && remembered.at(path).first == version)
        return remembered.at(path).second;

    std::shared_ptr<const DicomFile> file = readDicomHeader(path);
    const std::lock_guard lock(mutex);
    if (remembered.size() >= mostRemembered)
        remembered.clear();
    remembered[path] = {version, file};
    return file;
}

void decodeDicom(const DicomFile& file, const std::function<void(int frame, std::span<const float> values)>& take)
{
    const auto sizesIn = [](const DicomHeader& header) {
        return std::array{header.frames, header.rows, header.columns, header.channels};
    };
    consult(DicomRequest::Values, file.path, [&](const DecoderProcess& decoder, const DicomHeader& header) {
        if (sizesIn(header) != sizesIn(file.header))
            return false;
        std::vector<float> values(static_cast<std::size_t>(header.rows) * header.columns * header.channels);
        for (int frame = 0; frame < header.frames; ++frame) {
            if (!decoder.receive(std::span(values)))
                return false;
            take(frame, values);
        }
        return true;
    });
}

} // namespace strata::data
