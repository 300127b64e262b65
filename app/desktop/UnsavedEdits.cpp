#include "desktop/UnsavedEdits.h"

#include "core/Error.h"
#include "core/Files.h"
#include "session/BackgroundTask.h"
#include "session/Document.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLockFile>
#include <QTimer>
#include <QUuid>

namespace strata {
namespace {

constexpr int copyFormat = 1;
constexpr std::chrono::milliseconds longestUnkept(500);

/// Qt 6.4 does not know the state folder. The XDG specification has a relative path count as none.
QDir copiesFolder()
{
    const QString state = qEnvironmentVariable("XDG_STATE_HOME");
    return (state.startsWith('/') ? state : QDir::homePath() + "/.local/state") + "/strata/unsaved";
}

/// Null if a living process has it.
std::unique_ptr<QLockFile> lock(const QString& copy)
{
    auto file = std::make_unique<QLockFile>(copy + ".lock");
    file->setStaleLockTime(0);
    return file->tryLock() ? std::move(file) : nullptr;
}

std::string formatCopy(const Document& document)
{
    const QJsonObject copy{{"format", copyFormat},
                           {"file", document.filePath()},
                           {"folder", QString::fromStdString(document.experiment().folder)},
                           {"experiment", QString::fromStdString(formatExperiment(document.experiment()))}};
    return QJsonDocument(copy).toJson().toStdString();
}

/// The edited experiment and its file. Throws InputError.
std::pair<Experiment, QString> readCopy(const QString& path)
{
    const QJsonDocument copy = QJsonDocument::fromJson(QByteArray::fromStdString(readFile(path.toStdString())));
    if (copy["format"] != copyFormat)
        throw InputError("Their copy is damaged, or from a newer Strata.");
    const std::filesystem::path folder = copy["folder"].toString().toStdString();
    return {parseExperiment(copy["experiment"].toString().toStdString(), folder / "unsaved.json"),
            copy["file"].toString()};
}

} // namespace

UnsavedEdits::UnsavedEdits(Document* document, QObject* parent)
    : QObject(parent),
      m_document(document),
      m_file(copiesFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".json")),
      m_pause(new QTimer(this)),
      m_writing(new BackgroundTask(this))
{
    m_pause->setSingleShot(true);
    m_pause->setInterval(longestUnkept);
    connect(m_pause, &QTimer::timeout, this, &UnsavedEdits::keep);
    const auto keepSoon = [this] {
        if (!m_pause->isActive())
            m_pause->start();
    };
    connect(document, &Document::changed, this, keepSoon);
    connect(document, &Document::fileStateChanged, this, keepSoon);
    connect(m_writing, &BackgroundTask::failed, this, [this](const QString& reason) {
        if (!std::exchange(m_hasFailed, true))
            emit failed(tr("Unsaved edits would not survive a crash. %1").arg(reason));
    });
}

UnsavedEdits::~UnsavedEdits()
{
    delete m_writing; // Or it could write the copy again.
    QFile::remove(m_file);
}

bool UnsavedEdits::claimLostEdits()
{
    for (const QFileInfo& copy : copiesFolder().entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        if (m_lostLock)
            break;
        m_lostFile = copy.filePath();
        m_lostLock = lock(m_lostFile);
    }
    return m_lostLock != nullptr;
}

bool UnsavedEdits::restore()
{
    std::unique_ptr<QLockFile> held = std::move(m_lostLock);
    try {
        const auto [edited, file] = readCopy(m_lostFile);
        try {
            m_document->open(file);
        } catch (const InputError&) { // It never had a file, or has none any more.
            m_document->reset(relocated(emptyExperiment(), edited.folder));
        }
        m_document->edit(tr("Restore Unsaved Edits"), edited);
    } catch (const InputError& error) {
        const QString aside = m_lostFile + ".unreadable";
        QFile::rename(m_lostFile, aside);
        emit failed(tr("Unsaved edits could not be restored, and are kept in %1. %2").arg(aside, error.what()));
        return false;
    }
    // The old copy becomes this window's, so that at no moment is there none.
    m_writing->run([stale = std::exchange(m_file, m_lostFile)](const auto&) { return QFile::remove(stale); },
                   [](bool) {});
    m_lock = std::move(held);
    return true;
}

void UnsavedEdits::keep()
{
    if (!m_document->isModified()) {
        m_writing->run([file = m_file](const auto&) { return QFile::remove(file); }, [](bool) {});
        return;
    }
    if (!m_lock && copiesFolder().mkpath("."))
        m_lock = lock(m_file);
    m_writing->run(
        [file = m_file.toStdString(), bytes = formatCopy(*m_document)](const auto&) {
            writeFileAtomically(file, bytes);
            return true;
        },
        [](bool) {});
}

} // namespace strata
