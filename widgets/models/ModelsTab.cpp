#include "models/ModelsTab.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/TableCopy.h"
#include "diff/Outline.h"
#include "models/ComparedModels.h"
#include "models/DiffView.h"
#include "models/ListingBox.h"
#include "models/ModelMenu.h"
#include "models/PaddedCells.h"
#include "models/PartChart.h"
#include "models/SizesView.h"
#include "session/Document.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTabBar>
#include <QTableView>
#include <QToolButton>

namespace strata {
namespace {

enum View { Sizes, Difference };

constexpr int rowHeight = 24;
constexpr int mostRowsInView = 4;
constexpr int numberWidth = 104;

} // namespace

ModelsTab::ModelsTab(Document* document, const RunListModel* runs, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_models(new ComparedModels(document, this)),
      m_menu(new ModelMenu(m_models, runs, this)),
      m_add(new QPushButton(icon("add"), tr("&Add a Model"))),
      m_table(new QTableView),
      m_notes(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_notice(new Notice),
      m_view(new QTabBar),
      m_measure(new QComboBox),
      m_logarithmic(new QToolButton),
      m_views(new QStackedWidget),
      m_sizes(new SizesView),
      m_diff(new DiffView(m_models)),
      m_listing(new ListingBox)
{
    setUpTable();
    m_notes->setObjectName("conventionNotes");
    m_notes->setWordWrap(true);
    m_notice->setObjectName("modelsNotice");
    m_notice->setDismissible(true);
    m_views->addWidget(m_sizes);
    m_views->addWidget(m_diff);
    m_views->addWidget(m_listing);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    layout->setSpacing(spacing::normal);
    layout->addLayout(createModelBar());
    layout->addWidget(m_notice);
    layout->addWidget(m_table);
    layout->addLayout(createViewBar());
    layout->addWidget(m_views, 1);
    connectViews();
}

QBoxLayout* ModelsTab::createModelBar()
{
    m_add->setMenu(m_menu);
    m_add->setStyleSheet("QPushButton::menu-indicator { image: none; width: 0; }");
    auto* paste = new QPushButton(icon("paste"), tr("&Paste a Listing"));
    connect(paste, &QPushButton::clicked, this, &ModelsTab::showListingBox);

    auto* remove = new QAction(icon("delete"), tr("Remove from the Comparison"), m_table);
    remove->setShortcut(QKeySequence::Delete);
    remove->setShortcutContext(Qt::WidgetShortcut);
    remove->setEnabled(false);
    m_table->addAction(remove);
    connect(remove, &QAction::triggered, this,
            [this] { m_models->remove(m_table->selectionModel()->selectedRows().constFirst().row()); });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, remove] { remove->setEnabled(m_table->selectionModel()->hasSelection()); });
    auto* removeButton = new QToolButton;
    removeButton->setDefaultAction(remove);
    removeButton->setAccessibleName(remove->text());

    auto* convention = new QComboBox;
    convention->setAccessibleName(tr("Convention"));
    convention->setToolTip(tr("Whose way of counting parameters and of writing tensor shapes"));
    convention->addItems({tr("Count as Keras"), tr("Count as PyTorch")});
    connect(convention, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_models->setConvention(static_cast<Convention>(index)); });

    auto* bar = new QHBoxLayout;
    bar->addWidget(m_add);
    bar->addWidget(paste);
    bar->addSpacing(spacing::normal);
    bar->addWidget(convention);
    bar->addWidget(m_notes, 1);
    bar->addWidget(removeButton);
    bar->addWidget(copyButton(m_table));
    return bar;
}

QBoxLayout* ModelsTab::createViewBar()
{
    m_view->setAccessibleName(tr("View"));
    m_view->addTab(tr("&Sizes"));
    m_view->addTab(tr("&Difference"));
    m_measure->setAccessibleName(tr("Measure"));
    for (const Measure measure : {Measure::Parameters, Measure::Macs, Measure::ActivationMemory, Measure::FileSize})
        m_measure->addItem(PartChart::nameOf(measure));
    m_logarithmic->setText(tr("Log"));
    m_logarithmic->setCheckable(true);
    m_logarithmic->setAccessibleName(tr("Logarithmic axis"));
    m_logarithmic->setToolTip(tr("Logarithmic axis"));

    auto* bar = new QHBoxLayout;
    bar->addWidget(m_view);
    bar->addStretch();
    bar->addWidget(m_measure);
    bar->addWidget(m_logarithmic);
    return bar;
}

void ModelsTab::setUpTable()
{
    m_table->setModel(m_models);
    m_table->setAccessibleName(tr("Compared models"));
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setTabKeyNavigation(false);
    m_table->setShowGrid(false);
    m_table->setWordWrap(false);
    m_table->setItemDelegate(new PaddedCells(this));
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setDefaultSectionSize(rowHeight);
    m_table->horizontalHeader()->setHighlightSections(false);
    m_table->horizontalHeader()->setDefaultSectionSize(numberWidth);
    m_table->horizontalHeader()->setSectionResizeMode(ComparedModels::Name, QHeaderView::Stretch);
    for (const int column : {ComparedModels::Optimizer, ComparedModels::Average})
        m_table->horizontalHeader()->setSectionResizeMode(column, QHeaderView::ResizeToContents);
}

void ModelsTab::connectViews()
{
    connect(m_models, &ComparedModels::changed, this, &ModelsTab::refresh);
    connect(m_models, &ComparedModels::rowsInserted, m_table, &QTableView::scrollToBottom, Qt::QueuedConnection);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &ModelsTab::showConventionNotes);
    connect(m_measure, &QComboBox::currentIndexChanged, this, &ModelsTab::refresh);
    connect(m_logarithmic, &QToolButton::toggled, this, &ModelsTab::refresh);
    connect(m_menu, &ModelMenu::failed, this,
            [this](const QString& message) { m_notice->showMessage(Notice::Kind::Error, message); });

    connect(m_view, &QTabBar::currentChanged, m_views, &QStackedWidget::setCurrentIndex);
    connect(m_view, &QTabBar::tabBarClicked, m_views, &QStackedWidget::setCurrentIndex);
    connect(m_views, &QStackedWidget::currentChanged, this, [this](int view) {
        m_measure->setVisible(view == Sizes);
        m_logarithmic->setVisible(view == Sizes);
    });
    connect(m_sizes, &SizesView::layerChosen, this, &ModelsTab::choosePath);
    connect(m_diff, &DiffView::layerChosen, this, &ModelsTab::layerChosen);
    connect(m_diff, &DiffView::modelWanted, m_add, &QPushButton::showMenu);
    connect(m_diff, &DiffView::listingWanted, this, &ModelsTab::showListingBox);
    connect(m_listing, &ListingBox::cancelled, this, [this] { m_views->setCurrentIndex(m_view->currentIndex()); });
    connect(m_listing, &ListingBox::accepted, this, [this](const Listing& listing) {
        m_models->add(listing);
        m_view->setCurrentIndex(Difference);
        m_views->setCurrentIndex(Difference);
    });
}

void ModelsTab::addModel(const Experiment& experiment)
{
    m_models->add(QString::fromStdString(experiment.name), experiment);
}

void ModelsTab::showEvent(QShowEvent* event)
{
    QWidget::showEvent(event);
    refresh();
}

void ModelsTab::refresh()
{
    if (!isVisible())
        return;
    m_table->setFixedHeight(m_table->horizontalHeader()->sizeHint().height() + 2 * m_table->frameWidth() +
                            std::clamp(m_models->rowCount(), 1, mostRowsInView) *
                                m_table->verticalHeader()->defaultSectionSize());
    showConventionNotes();
    m_sizes->setModels(*m_models, static_cast<Measure>(m_measure->currentIndex()), m_logarithmic->isChecked());
    m_diff->refresh();
}

void ModelsTab::showConventionNotes()
{
    const QModelIndexList selected = m_table->selectionModel()->selectedRows();
    const int row = selected.isEmpty() ? 0 : selected.front().row();
    if (row >= m_models->rowCount()) {
        m_notes->clear();
        return;
    }
    const ComparedModel& model = m_models->all()[row];
    QStringList notes;
    if (model.listing) {
        notes << tr("A listing is counted as its own framework counts.");
    } else if (!model.problem().isEmpty()) {
        notes << model.problem();
    } else {
        for (const std::string& note : conventionNotes(*model.plan, m_models->convention()))
            notes << QString::fromStdString(note);
    }
    m_notes->setText(
        tr("%1: %2").arg(model.name, notes.isEmpty() ? tr("Keras and PyTorch count it alike.") : notes.join(' ')));
}

void ModelsTab::showListingBox()
{
    m_views->setCurrentWidget(m_listing);
    m_listing->setFocus();
}

void ModelsTab::choosePath(const QString& path)
{
    for (const Outline::Step& step : outlineOf(m_document->plan(), m_models->convention()).steps) {
        if (step.title() == path.toStdString()) {
            m_notice->clear();
            emit layerChosen(step.layer->address);
            return;
        }
    }
    m_notice->showMessage(Notice::Kind::Note, tr("The model being edited has no layer %1.").arg(path));
}

} // namespace strata
