#include "runs/RunWriter.h"

#include "core/Error.h"
#include "core/Files.h"
#include "runs/Failure.h"
#include "runs/RunFolder.h"
#include "runs/RunJson.h"

#include <unistd.h>

#include <cerrno>
#include <utility>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// Making the checkpoints folder is what claims the path: of two processes that race for it, only one can.
fs::path claim(const fs::path& folder)
{
    requireFreeFolder(folder);
    std::error_code error;
    fs::create_directories(folder, error);
    if (!error && !fs::create_directory(folder / RunFolder::checkpointsFolder, error) && !error)
        throw InputError("{} was just taken by another run.", folder.string());
    if (error)
        throw std::system_error(error, folder.string() + " cannot be made");
    return fs::absolute(folder);
}

} // namespace

void requireFreeFolder(const fs::path& folder)
{
    std::error_code error;
    if (folder.empty())
        throw InputError("The run's folder has no name.");
    if (isRunFolder(folder))
        throw InputError("{} already holds a run, and a run is never overwritten. Choose another folder.",
                         folder.string());
    if (fs::exists(folder, error) && !(fs::is_directory(folder, error) && fs::is_empty(folder, error)))
        throw InputError("{} already exists. A run needs a new folder or an empty one.", folder.string());
}

RunWriter::RunWriter(const fs::path& folder, const Experiment& experiment, const RunRecord& record)
try
    : m_folder(claim(folder)),
      m_lock(m_folder),
      m_metrics(m_folder / RunFolder::metricsFile),
      m_messages(m_folder / RunFolder::messagesFile) {
    m_metrics.append(metricsHeader);
    writeFileAtomically(m_folder / RunFolder::experimentFile, formatExperiment(experiment, Defaults::SpelledOut));
    write(record); // Last, since it makes the folder count as a run.
} catch (const std::system_error& error) {
    throw InputError("{}", describeFailure(error));
}

void RunWriter::flush()
{
    m_metrics.append(std::exchange(m_rows, {}));
}

void RunWriter::add(const RunMessage& message)
{
    m_messages.append(formatMessage(message));
}

void RunWriter::write(const RunRecord& record)
{
    writeFileAtomically(m_folder / RunFolder::recordFile, formatRunRecord(record));
}

void RunWriter::save(const RunPosition& position, const Scores& scores, const Tensors& state, const RunRecord& record)
{
    flush();
    m_metrics.sync();
    const fs::path folder = m_folder / RunFolder::checkpointsFolder;
    writeCheckpoint(folder, position, scores, state);
    write(record);

    const auto files = checkpointFiles(folder);
    std::size_t remaining = files.size();
    for (const auto& [step, file] : files) {
        const bool best = !record.best.values.empty() && step == record.best.step;
        if (remaining-- > recentCheckpoints && !best)
            fs::remove(file);
    }
}

RunWriter::Log::Log(fs::path file) : m_file(std::move(file)), m_stream(std::fopen(m_file.c_str(), "ab"), std::fclose)
{
    require(m_stream != nullptr);
}

void RunWriter::Log::append(std::string_view text)
{
    require(std::fwrite(text.data(), 1, text.size(), m_stream.get()) == text.size() &&
            std::fflush(m_stream.get()) == 0);
}

void RunWriter::Log::sync()
{
    require(::fsync(fileno(m_stream.get())) == 0);
}

void RunWriter::Log::require(bool succeeded) const
{
    if (!succeeded)
        throw std::system_error(errno, std::generic_category(), m_file.string() + " cannot be written");
}

} // namespace strata
