#include "dataset/Downloader.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/ScratchFolder.h"

#include <QFile>
#include <QNetworkAccessManager>
#include <QNetworkReply>

namespace strata {

/// A file that is being downloaded. It is in a scratch folder, so that a kill does not leave it there for ever.
class Downloader::Received : public QFile {
public:
    explicit Received(const std::filesystem::path& parent) : m_scratch(parent)
    {
        setFileName(QString::fromStdString((m_scratch.path() / "download").string()));
        if (!open(WriteOnly))
            throw InputError("Nothing can be written in {}.", parent.string());
    }

private:
    data::ScratchFolder m_scratch;
};

namespace {

constexpr int silenceLimitMilliseconds = 30'000;

} // namespace

Downloader::Downloader(QObject* parent) : QObject(parent)
{
    connect(&m_installing, &ProgressTask::progressed, this, &Downloader::progressed);
    connect(&m_installing, &ProgressTask::failed, this, &Downloader::tryNextAddress);
}

Downloader::~Downloader()
{
    cancel();
}

void Downloader::start(const PublicDataset& dataset, const std::filesystem::path& folder)
{
    cancel();
    // Made only now, as it loads the TLS library.
    if (!m_network)
        m_network = new QNetworkAccessManager(this);
    m_dataset = dataset;
    m_folder = folder;
    m_fileIndex = 0;
    m_addressIndex = 0;
    m_causes.clear();
    request();
}

void Downloader::cancel()
{
    if (QNetworkReply* reply = std::exchange(m_reply, nullptr)) {
        reply->disconnect(this);
        reply->abort();
        reply->deleteLater();
    }
    m_installing.cancel();
    m_received.reset();
}

void Downloader::request()
{
    // Beside its destination: a temporary folder may be small, or held in memory.
    try {
        m_received.reset();
        m_received = std::make_unique<Received>(m_folder.parent_path());
    } catch (const InputError& error) {
        fail(error.what());
        return;
    }
    QNetworkRequest request(QString::fromStdString(file().urls[m_addressIndex]));
    request.setTransferTimeout(silenceLimitMilliseconds);
    // Otherwise Qt would unpack a .gz file that a server calls gzip-encoded, and its checksum would be wrong.
    request.setRawHeader("Accept-Encoding", "identity");
    m_reply = m_network->get(request);
    connect(m_reply, &QNetworkReply::readyRead, this, &Downloader::receive);
    connect(m_reply, &QNetworkReply::finished, this, &Downloader::install);
    emit progressed(tr("Connecting to %1").arg(request.url().host()), -1);
}

void Downloader::receive()
{
    const QByteArray bytes = m_reply->readAll();
    if (m_reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt() != 200)
        return;
    if (m_received->pos() + bytes.size() > file().bytes) {
        tryNextAddress(
            tr("It sends more than the %1 that the file has.").arg(QString::fromStdString(formatBytes(file().bytes))));
        return;
    }
    if (m_received->write(bytes) != bytes.size() || !m_received->flush()) {
        fail(tr("Cannot write to %1: %2").arg(m_received->fileName(), m_received->errorString()));
        return;
    }
    std::int64_t done = m_received->pos();
    std::int64_t total = 0;
    for (std::size_t at = 0; at < m_dataset.files.size(); ++at) {
        done += at < m_fileIndex ? m_dataset.files[at].bytes : 0;
        total += m_dataset.files[at].bytes;
    }
    emit progressed(tr("%1: %2 of %3")
                        .arg(QString::fromStdString(m_dataset.title), QString::fromStdString(formatBytes(done)),
                             QString::fromStdString(formatBytes(total))),
                    static_cast<double>(done) / static_cast<double>(total));
}

void Downloader::install()
{
    if (m_reply->error() != QNetworkReply::NoError) {
        // Our own cancelling disconnects first, so this can only be the time limit.
        const bool silent = m_reply->error() == QNetworkReply::OperationCanceledError;
        tryNextAddress(silent ? tr("It stopped answering.") : m_reply->errorString());
        return;
    }
    std::exchange(m_reply, nullptr)->deleteLater();
    m_received->close();
    m_installing.start(
        [this, remote = file(), received = m_received->fileName(), folder = m_folder](const Progress& progress) {
            installDownload(remote, received.toStdString(), folder, progress);
            return [this] {
                m_received.reset();
                m_addressIndex = 0;
                m_causes.clear();
                if (++m_fileIndex < m_dataset.files.size())
                    request();
                else
                    emit finished();
            };
        });
}

void Downloader::tryNextAddress(const QString& cause)
{
    m_causes << tr("%1: %2").arg(QString::fromStdString(file().urls[m_addressIndex]), cause);
    cancel();
    if (++m_addressIndex < file().urls.size())
        request();
    else
        fail(tr("%1 could not be fetched.\n%2").arg(QString::fromStdString(file().name), m_causes.join('\n')));
}

void Downloader::fail(const QString& message)
{
    cancel();
    emit failed(message);
}

} // namespace strata
