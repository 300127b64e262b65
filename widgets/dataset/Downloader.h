#pragma once

#include "data/Downloads.h"
#include "session/ProgressTask.h"

#include <QObject>

#include <memory>

class QNetworkAccessManager;
class QNetworkReply;

namespace strata {

/// Fetches a data set's files one by one, trying each one's addresses in turn, and has the engine verify and
/// install them. What it has half downloaded is removed however it ends.
class Downloader : public QObject {
    Q_OBJECT

public:
    explicit Downloader(QObject* parent = nullptr);
    ~Downloader() override;

    /// Cancels an earlier download. Ends in finished() or failed(), unless it is cancelled.
    void start(const PublicDataset& dataset, const std::filesystem::path& folder);
    void cancel();

signals:
    /// As ProgressTask's.
    void progressed(const QString& text, double share);
    void finished();
    void failed(const QString& message);

private:
    class Received;

    const RemoteFile& file() const { return m_dataset.files[m_fileIndex]; }
    void request();
    void receive();
    void install();
    void tryNextAddress(const QString& cause);
    void fail(const QString& message);

    PublicDataset m_dataset;
    std::filesystem::path m_folder;
    std::size_t m_fileIndex = 0;
    std::size_t m_addressIndex = 0;
    QStringList m_causes;
    QNetworkAccessManager* m_network = nullptr;
    QNetworkReply* m_reply = nullptr;
    std::unique_ptr<Received> m_received;
    ProgressTask m_installing;
};

} // namespace strata
