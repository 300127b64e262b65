#include "desktop/MainWindow.h"

#include "common/Icons.h"
#include "compare/ComparePage.h"
#include "desktop/DeviceMenu.h"
#include "desktop/ExchangeCommands.h"
#include "desktop/FileCommands.h"
#include "desktop/Manual.h"
#include "desktop/Preferences.h"
#include "desktop/RunCommands.h"
#include "editor/ModelPage.h"
#include "monitor/RunList.h"
#include "monitor/TrainPage.h"
#include "queue/QueueTab.h"
#include "report/ReportCommand.h"
#include "session/Document.h"

#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>
#include <QUndoStack>

namespace strata {
namespace {

QToolButton* addLabelled(QToolBar* tools, QAction* action)
{
    tools->addAction(action);
    auto* button = static_cast<QToolButton*>(tools->widgetForAction(action));
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return button;
}

/// Calls `use` with the path that `ask` gives, unless the user cancels.
template <typename Use>
auto asking(FileCommands* files, QString (FileCommands::*ask)(), Use use)
{
    return [=] {
        if (const QString path = (files->*ask)(); !path.isEmpty())
            use(path);
    };
}

} // namespace

void MainWindow::addMenus()
{
    QToolBar* tools = addToolBar(tr("Commands"));
    tools->setMovable(false);
    tools->setIconSize({24, 18});
    tools->toggleViewAction()->setVisible(false);

    addFileMenu(tools);
    tools->addSeparator();
    addEditMenus(tools);
    tools->addSeparator();
    addRunMenu(tools);
    addViewMenu();
    addHelpMenu();
}

void MainWindow::addFileMenu(QToolBar* tools)
{
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    QAction* create = menu->addAction(icon("new"), tr("&New…"), QKeySequence::New, this, &MainWindow::showStartPage);
    QAction* open = menu->addAction(
        icon("open"), tr("&Open…"), QKeySequence::Open, this,
        asking(m_files, &FileCommands::askForExperiment, [this](const QString& file) { openPaths({file}); }));
    menu->addMenu(m_files->recentMenu());
    menu->addAction(
        tr("Open R&un…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, this,
        asking(m_files, &FileCommands::askForRun, [this](const QString& folder) { openRun(folder.toStdString()); }));
    menu->addAction(tr("Open TensorBoard &Log…"), m_comparePage, &ComparePage::chooseLog);
    menu->addSeparator();
    QAction* save = menu->addAction(icon("save"), tr("&Save"), QKeySequence::Save, m_files, &FileCommands::save);
    menu->addAction(tr("Save &As…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, m_files, &FileCommands::saveAs);
    menu->addSeparator();
    menu->addAction(tr("&Import ONNX…"), Qt::CTRL | Qt::Key_I, this,
                    asking(m_files, &FileCommands::askForOnnx, [this](const QString& file) { openPaths({file}); }));
    QMenu* exports = menu->addMenu(icon("export"), tr("&Export"));
    exports->addActions(m_exchange->exportActions());
    exports->addSeparator();
    exports->addAction(m_report->action());
    exports->addAction(m_modelPage->exportAction());
    menu->addSeparator();
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &MainWindow::close);

    create->setObjectName("new");
    create->setIconText(tr("New"));
    open->setIconText(tr("Open"));
    save->setObjectName("save");
    for (QAction* action : {create, open, save})
        addLabelled(tools, action);
}

void MainWindow::addEditMenus(QToolBar* tools)
{
    QAction* undo = m_document->undoStack()->createUndoAction(this, tr("&Undo"));
    undo->setObjectName("undo");
    undo->setIcon(icon("undo"));
    undo->setShortcuts(QKeySequence::Undo);
    QAction* redo = m_document->undoStack()->createRedoAction(this, tr("&Redo"));
    redo->setObjectName("redo");
    redo->setIcon(icon("redo"));
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    tools->addActions({undo, redo});

    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    menu->addActions({undo, redo});
    menu->addSeparator();
    menu->addActions(m_modelPage->editActions());
    menuBar()->addMenu(tr("&Layer"))->addActions(m_modelPage->layerActions());
}

void MainWindow::addRunMenu(QToolBar* tools)
{
    QMenu* menu = menuBar()->addMenu(tr("&Run"));
    menu->addActions({m_runs->trainAction(), m_runs->pauseAction(), m_runs->stopAction()});
    menu->addAction(tr("Cross-Val&idate or Sweep…"), this, [this] {
        m_comparePage->setCurrentWidget(m_comparePage->findChild<QueueTab*>());
        showPage(m_comparePage);
    });
    menu->addMenu(m_runs->deviceMenu());
    menu->addSeparator();
    menu->addActions(m_trainPage->runActions());
    menu->addSeparator();
    menu->addActions(m_runList->runActions());
    menu->addSeparator();
    menu->addAction(tr("Start from Weights in a Fi&le…"), this,
                    asking(m_files, &FileCommands::askForWeights,
                           [this](const QString& file) { startFromWeights(file.toStdString()); }));

    setStyleProperty(addLabelled(tools, m_runs->trainAction()), "role", "primary");
    addLabelled(tools, m_runs->pauseAction());
    addLabelled(tools, m_runs->stopAction());
    tools->addSeparator();
    addLabelled(tools, m_runs->deviceMenu()->menuAction())->setPopupMode(QToolButton::InstantPopup);
}

void MainWindow::addViewMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    for (int page = 0; page < m_pages->count(); ++page)
        menu->addAction(m_pages->tabText(page), QKeySequence(QString("Ctrl+%1").arg(page + 1)), this,
                        [this, page] { showPage(m_pages->widget(page)); });
    menu->addAction(tr("&Runs"), Qt::CTRL | Qt::Key_0, this, [this] { m_runList->setFocus(Qt::ShortcutFocusReason); });
    menu->addSeparator();

    QAction* dark = menu->addAction(tr("&Dark Theme"), this, [](bool on) {
        preferences::setTheme(on ? Theme::Mode::Dark : Theme::Mode::Light);
        Theme::instance().apply(preferences::theme());
    });
    dark->setObjectName("darkTheme");
    dark->setCheckable(true);
    dark->setChecked(Theme::instance().mode() == Theme::Mode::Dark);
}

void MainWindow::addHelpMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    const auto addPage = [&](const QString& text, const QString& page) {
        return menu->addAction(text, this, [this, page] {
            auto* manual = findChild<Manual*>();
            (manual ? manual : new Manual(this))->open(page);
        });
    };
    addPage(tr("&Manual"), "README.md")->setShortcut(QKeySequence::HelpContents);
    menu->addSeparator();
    addPage(tr("&Photos"), "docs/photos.md");
    addPage(tr("&Tables and Time Series"), "docs/tables.md");
    addPage(tr("&Scans"), "docs/scans.md");
    addPage(tr("Text &Lines"), "docs/text-lines.md");
    addPage(tr("Building and Comparing &Networks"), "docs/networks.md");
    menu->addSeparator();
    addPage(tr("The &Window and Its Keys"), "docs/window.md");
}

} // namespace strata
