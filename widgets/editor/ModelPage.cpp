#include "editor/ModelPage.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "diagram/DiagramExport.h"
#include "editor/LayerActions.h"
#include "editor/LayerForm.h"
#include "editor/LayerPalette.h"
#include "editor/ParameterTable.h"
#include "editor/StackView.h"
#include "editor/StartingWeights.h"
#include "editor/TotalsBar.h"
#include "session/Document.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QMenu>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolBar>

#include <system_error>

#include <algorithm>
#include <set>

namespace strata {

namespace {

enum Tab { LayersTab, ParametersTab };

QString describe(const WeightMatch& match, const std::filesystem::path& source)
{
    const auto shape = [](const Shape& sizes) { return QString::fromStdString(formatShape(sizes)); };
    const std::filesystem::path name = (source.has_filename() ? source : source.parent_path()).filename();
    QString text = ModelPage::tr("Starts from %1: %2 tensors loaded, %3 fresh, %4 unused.")
                       .arg(QString::fromStdString(name.string()), QString::number(match.loaded.size()),
                            QString::number(match.fresh.size()), QString::number(match.unused.size()));
    if (match.misfits.empty())
        return text;
    const WeightMatch::Misfit& first = match.misfits.front();
    return text + ' ' +
           ModelPage::tr("%1 is stored as %2 but needs %3, so its layer starts fresh.")
               .arg(QString::fromStdString(first.name), shape(first.stored), shape(first.needed));
}

/// Empty unless a tensor would keep its random first values for good.
QString frozenButFresh(const WeightMatch& match, const Plan& plan)
{
    const std::set<std::string> fresh(match.fresh.begin(), match.fresh.end());
    const auto stuck = std::ranges::find_if(plan.tensors, [&](const PlannedTensor& tensor) {
        return tensor.kind == TensorKind::Frozen && fresh.contains(tensor.name);
    });
    if (stuck == plan.tensors.end())
        return {};
    return ' ' + ModelPage::tr("%1 is both fresh and frozen, so it will never learn.")
                     .arg(QString::fromStdString(stuck->name));
}

} // namespace

ModelPage::ModelPage(Document* document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_start(new StartingWeights(document, this)),
      m_stack(new StackView(document, m_start)),
      m_actions(new LayerActions(document, m_stack, this)),
      m_table(new ParameterTable(document, m_start)),
      m_totals(new TotalsBar(document)),
      m_tabs(new QTabBar),
      m_startNotice(new Notice),
      m_message(new Notice),
      m_exportAction(new QAction(icon("export"), tr("&Diagram…"), this))
{
    m_exportAction->setToolTip(tr("Export the diagram"));
    auto* layerPalette = new LayerPalette;
    auto* layerForm = new LayerForm(document, m_stack, m_actions);
    layerPalette->setMinimumWidth(150);
    layerForm->setMinimumWidth(260);

    auto* splitter = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(layerPalette);
    splitter->addWidget(createCentre());
    splitter->addWidget(layerForm);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({212, 400, 280});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(splitter);
    setFocusProxy(m_stack);

    // The table needs the room, and neither side panel acts on it.
    connect(m_tabs, &QTabBar::currentChanged, this, [=](int tab) {
        layerPalette->setVisible(tab == LayersTab);
        layerForm->setVisible(tab == LayersTab);
    });
    connect(layerPalette, &LayerPalette::chosen, this,
            [this](const QString& entry) { m_actions->insert(entry, m_stack->insertionPosition()); });
    connect(layerPalette, &LayerPalette::dismissed, m_stack, qOverload<>(&QWidget::setFocus));
    connect(m_actions, &LayerActions::searchRequested, layerPalette, &LayerPalette::beginSearch);
    connect(m_actions, &LayerActions::refused, this,
            [this](const QString& text) { m_message->showMessage(Notice::Kind::Error, text); });
    connect(m_table, &ParameterTable::layerChosen, this, &ModelPage::selectLayer);
    m_stack->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_stack, &QWidget::customContextMenuRequested, this, &ModelPage::showMenu);
    connect(m_exportAction, &QAction::triggered, this, &ModelPage::askToExport);
    connect(m_startNotice, &Notice::actionChosen, this, &ModelPage::startFresh);
    connect(m_start, &StartingWeights::arrived, this, &ModelPage::showStartingWeights);
    connect(document, &Document::changed, this, &ModelPage::showStartingWeights);
    connect(document, &Document::changed, m_message, &Notice::clear);
    showStartingWeights();
}

QList<QAction*> ModelPage::editActions() const
{
    return m_actions->editActions();
}

QList<QAction*> ModelPage::layerActions() const
{
    return m_actions->layerActions();
}

void ModelPage::selectLayer(const LayerAddress& address)
{
    m_tabs->setCurrentIndex(LayersTab);
    m_stack->selectLayers({address});
    m_stack->setFocus();
}

void ModelPage::setStatistics(const std::vector<TensorStatistics>& statistics)
{
    m_table->setStatistics(statistics);
}

void ModelPage::exportDiagram(const QString& filePath) const
{
    const std::string& name = m_document->experiment().name;
    const QString title = name.empty() ? m_document->title() : QString::fromStdString(name);
    writeDiagram(filePath, m_stack->diagram(), m_document->plan(), {title, m_totals->summary()}, m_stack->font());
}

QWidget* ModelPage::createCentre()
{
    m_tabs->addTab(tr("Layers"));
    m_tabs->addTab(tr("Parameters"));
    m_tabs->setAccessibleName(tr("View of the model"));
    m_tabs->setUsesScrollButtons(false);
    m_startNotice->setObjectName("startingWeights");
    m_message->setObjectName("message");
    m_message->setDismissible(true);

    auto* views = new QStackedWidget;
    views->addWidget(m_stack);
    views->addWidget(m_table);
    connect(m_tabs, &QTabBar::currentChanged, views, &QStackedWidget::setCurrentIndex);

    auto* notices = new QVBoxLayout;
    notices->setContentsMargins(spacing::normal, spacing::tight, spacing::normal, 0);
    notices->setSpacing(spacing::tight);
    notices->addWidget(m_startNotice);
    notices->addWidget(m_message);
    auto* tools = new QHBoxLayout;
    tools->setContentsMargins(0, 0, spacing::normal, 0);
    tools->addWidget(m_tabs);
    tools->addStretch();
    tools->addWidget(createToolBar());
    auto* rule = new QFrame;
    rule->setFrameShape(QFrame::HLine);
    rule->setForegroundRole(QPalette::Mid);
    rule->setFixedHeight(1);

    auto* centre = new QFrame;
    centre->setProperty("role", "panel");
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_totals);
    layout->addLayout(notices);
    layout->addLayout(tools);
    layout->addWidget(rule);
    layout->addWidget(views, 1);
    return centre;
}

QWidget* ModelPage::createToolBar()
{
    auto* bar = new QToolBar;
    bar->setAccessibleName(tr("Layer tools"));
    bar->setIconSize({18, 18});
    for (const auto& group : std::vector<std::vector<const char*>>{
             {"duplicate", "delete"}, {"group", "repeat", "residual", "link", "freeze"}, {"fold", "unfold"}}) {
        for (const char* name : group)
            bar->addAction(m_actions->action(name));
        bar->addSeparator();
    }
    bar->addAction(m_exportAction);
    return bar;
}

void ModelPage::showMenu(const QPoint& point)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(editActions());
    menu->addSeparator();
    for (QAction* action : layerActions()) {
        if (action->isEnabled())
            menu->addAction(action);
    }
    menu->popup(m_stack->viewport()->mapToGlobal(point));
}

void ModelPage::showStartingWeights()
{
    const QString action = tr("Start fresh");
    if (m_start->source().empty()) {
        m_startNotice->clear();
    } else if (const auto match = m_start->match()) {
        const QString stuck = frozenButFresh(*match, m_document->plan());
        const bool doubtful = !match->misfits.empty() || match->loaded.empty() || !stuck.isEmpty();
        m_startNotice->showMessage(doubtful ? Notice::Kind::Warning : Notice::Kind::Note,
                                   describe(*match, m_start->source()) + stuck, action);
    } else if (m_start->error().isEmpty()) {
        m_startNotice->showMessage(Notice::Kind::Note, tr("Reading the starting weights…"), action);
    } else {
        m_startNotice->showMessage(Notice::Kind::Error, m_start->error(), action);
    }
}

void ModelPage::startFresh()
{
    Experiment experiment = m_document->experiment();
    experiment.training.settings.set("init", {});
    m_document->edit(tr("Start Fresh"), std::move(experiment));
}

void ModelPage::askToExport()
{
    QFileDialog dialog(this, tr("Export Diagram"), QString::fromStdString(m_document->experiment().folder.string()),
                       tr("SVG (*.svg);;PDF (*.pdf);;PNG (*.png)"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("svg");
    connect(&dialog, &QFileDialog::filterSelected, &dialog,
            [&dialog](const QString& filter) { dialog.setDefaultSuffix(filter.section('.', -1).chopped(1)); });
    dialog.selectFile(m_document->filePath().isEmpty() ? tr("model")
                                                       : QFileInfo(m_document->filePath()).completeBaseName());
    if (dialog.exec() != QDialog::Accepted)
        return;
    try {
        exportDiagram(dialog.selectedFiles().first());
    } catch (const std::system_error& error) {
        m_message->showMessage(Notice::Kind::Error, QString::fromUtf8(error.what()));
    }
}

} // namespace strata
