#include "common/Icons.h"
#include "compute/GpuSetup.h"
#include "core/Places.h"
#include "desktop/MainWindow.h"
#include "desktop/Preferences.h"
#include "runs/store/RunFolder.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QDir>
#include <QFontDatabase>

#include <clocale>

int main(int argc, char** argv)
{
    using namespace strata;

    enableMesaDevices();
    const QApplication application(argc, argv);
    // Qt adopts the user's locale, in which the C library might read and write decimal commas.
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("strata");
    QApplication::setApplicationName("strata");
    QApplication::setApplicationDisplayName("Strata");
    QApplication::setApplicationVersion(STRATA_VERSION);
    QApplication::setDesktopFileName("org.strata.Strata");
    QApplication::setWindowIcon(icon("strata"));

    QCommandLineParser parser;
    parser.setApplicationDescription(QApplication::translate("main", "A desktop workbench for neural networks."));
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument(
        "paths",
        QApplication::translate("main", "An experiment, runs or data to open. With none, it opens where you left off."),
        "[FILE|RUN]...");
    parser.process(application);

    // The portable file brings its fonts along.
    for (const QFileInfo& font : QDir(installedFile("share/strata/fonts")).entryInfoList(QDir::Files))
        QFontDatabase::addApplicationFont(font.filePath());
    Theme::instance().apply(preferences::theme());
    MainWindow window(defaultRunsFolder());
    window.show();
    window.begin(parser.positionalArguments());
    return QApplication::exec();
}
