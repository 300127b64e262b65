#include "session/SourceWatcher.h"

#include <QDateTime>
#include <QDirIterator>
#include <QElapsedTimer>
#include <QEvent>
#include <QWidget>

namespace strata {
namespace {

/// Runs and experiments may lie among the data, and change all the time.
bool isOfData(const QFileInfo& file)
{
    static const QStringList ownEndings{"json", "jsonl", "safetensors", "onnx", "pdf"};
    return !ownEndings.contains(file.suffix()) && file.fileName() != "metrics.csv" && file.fileName() != "samples.bin";
}

std::size_t stampOf(const std::vector<std::filesystem::path>& paths, const std::stop_token& stop)
{
    const auto hashOf = [](const QFileInfo& file) {
        return qHashMulti(0, file.filePath(), file.size(), file.lastModified().toMSecsSinceEpoch());
    };
    std::size_t stamp = 0;
    for (const std::filesystem::path& path : paths) {
        const QFileInfo source(path);
        stamp += source.isDir() ? 0 : hashOf(source);
        QDirIterator files(source.filePath(), QDir::Files, QDirIterator::Subdirectories | QDirIterator::FollowSymlinks);
        while (files.hasNext() && !stop.stop_requested()) {
            if (const QFileInfo file = files.nextFileInfo(); isOfData(file))
                stamp += hashOf(file);
        }
    }
    return stamp;
}

} // namespace

SourceWatcher::SourceWatcher(QWidget* page) : QObject(page), m_page(page)
{
    page->installEventFilter(this);
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &SourceWatcher::look);
}

void SourceWatcher::watch(const Experiment& experiment)
{
    m_paths.clear();
    Data data = experiment.data;
    data.corrections.clear();
    forEachPath(data, [&](const std::string& path) { m_paths.push_back(experiment.resolve(path)); });
    m_stamp.reset();
    m_looking.cancel();
    look();
}

bool SourceWatcher::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::Show || event->type() == QEvent::WindowActivate)
        QTimer::singleShot(0, this, &SourceWatcher::look);
    return false;
}

void SourceWatcher::look()
{
    if (m_paths.empty() || m_looking.isRunning() || (m_stamp && !m_page->isVisible()))
        return;
    QElapsedTimer clock;
    clock.start();
    m_looking.run([paths = m_paths](const std::stop_token& stop) { return stampOf(paths, stop); },
                  [this, clock](std::size_t stamp) {
                      // Looking takes at most a fiftieth of the time.
                      m_pause.start(static_cast<int>(std::clamp<qint64>(50 * clock.elapsed(), 2000, 3'600'000)));
                      if (std::exchange(m_stamp, stamp).value_or(stamp) != stamp)
                          emit changed();
                  });
}

} // namespace strata
