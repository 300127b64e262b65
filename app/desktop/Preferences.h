#pragma once

#include "common/Theme.h"

#include <QStringList>

#include <filesystem>
#include <vector>

/// What the window remembers between starts, in $XDG_CONFIG_HOME/strata/strata.conf.
namespace strata::preferences {

/// Until one is chosen, the one that is nearer to the desktop's.
Theme::Mode theme();
void setTheme(Theme::Mode mode);

/// Newest first.
QStringList recentFiles();
void addRecentFile(const QString& file);
void removeRecentFile(const QString& file);

/// Runs that were opened from outside the runs folder.
std::vector<std::filesystem::path> outsideRuns();
void setOutsideRuns(const std::vector<std::filesystem::path>& runs);

/// 0 for every core.
int threads();
void setThreads(int threads);

/// Where the user left off.
struct Place {
    /// Either may be empty.
    QString experiment;
    QString run;
    int page = 0;
};
Place lastPlace();
void setLastPlace(const Place& place);

QByteArray geometry();
void setGeometry(const QByteArray& geometry);

} // namespace strata::preferences
