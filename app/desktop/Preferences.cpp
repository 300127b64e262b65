#include "desktop/Preferences.h"

#include <QGuiApplication>
#include <QPalette>
#include <QSettings>

namespace strata::preferences {
namespace {

constexpr int mostRecentFiles = 10;

constexpr auto themeKey = "theme";
constexpr auto recentFilesKey = "recentFiles";
constexpr auto outsideRunsKey = "outsideRuns";
constexpr auto threadsKey = "threads";
constexpr auto lastExperimentKey = "last/experiment";
constexpr auto lastRunKey = "last/run";
constexpr auto lastPageKey = "last/page";
constexpr auto geometryKey = "geometry";

} // namespace

Theme::Mode theme()
{
    const bool darkDesktop = QGuiApplication::palette().window().color().lightnessF() < 0.5;
    const QString name = QSettings().value(themeKey, darkDesktop ? "dark" : "light").toString();
    return name == "dark" ? Theme::Mode::Dark : Theme::Mode::Light;
}

void setTheme(Theme::Mode mode)
{
    QSettings().setValue(themeKey, mode == Theme::Mode::Dark ? "dark" : "light");
}

QStringList recentFiles()
{
    return QSettings().value(recentFilesKey).toStringList();
}

void addRecentFile(const QString& file)
{
    QStringList files = recentFiles();
    files.removeAll(file);
    files.prepend(file);
    QSettings().setValue(recentFilesKey, files.mid(0, mostRecentFiles));
}

void removeRecentFile(const QString& file)
{
    QStringList files = recentFiles();
    files.removeAll(file);
    QSettings().setValue(recentFilesKey, files);
}

std::vector<std::filesystem::path> outsideRuns()
{
    std::vector<std::filesystem::path> runs;
    for (const QString& run : QSettings().value(outsideRunsKey).toStringList())
        runs.emplace_back(run.toStdString());
    return runs;
}

void setOutsideRuns(const std::vector<std::filesystem::path>& runs)
{
    QStringList folders;
    for (const std::filesystem::path& run : runs)
        folders << QString::fromStdString(run.string());
    QSettings().setValue(outsideRunsKey, folders);
}

int threads()
{
    return QSettings().value(threadsKey).toInt();
}

void setThreads(int threads)
{
    QSettings().setValue(threadsKey, threads);
}

Place lastPlace()
{
    const QSettings settings;
    return {settings.value(lastExperimentKey).toString(), settings.value(lastRunKey).toString(),
            settings.value(lastPageKey).toInt()};
}

void setLastPlace(const Place& place)
{
    QSettings settings;
    settings.setValue(lastExperimentKey, place.experiment);
    settings.setValue(lastRunKey, place.run);
    settings.setValue(lastPageKey, place.page);
}

QByteArray geometry()
{
    return QSettings().value(geometryKey).toByteArray();
}

void setGeometry(const QByteArray& geometry)
{
    QSettings().setValue(geometryKey, geometry);
}

} // namespace strata::preferences
