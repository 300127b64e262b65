#include "models/DiffView.h"

#include "common/Controls.h"
#include "common/TableCopy.h"
#include "common/Theme.h"
#include "models/ComparedModels.h"
#include "models/DiffModel.h"
#include "models/PaddedCells.h"
#include "session/BackgroundTask.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTableView>
#include <QToolButton>

namespace strata {
namespace {

constexpr int widestName = 190;
constexpr int narrowestName = 110;
/// With much less, a reason wraps over so many lines that two rows fill a small screen.
constexpr int roomForReason = 340;
/// Past this many rows, measuring each one's wrapped text would hold up the window.
constexpr int mostWrappedRows = 300;

/// The row in ComparedModels, or -1.
int chosenRow(const QComboBox* choice)
{
    return choice->currentIndex() < 0 ? -1 : choice->currentData().toInt();
}

} // namespace

DiffView::DiffView(const ComparedModels* models, QWidget* parent)
    : QStackedWidget(parent),
      m_models(models),
      m_comparing(new BackgroundTask(this)),
      m_rows(new DiffModel(this)),
      m_a(new QComboBox),
      m_b(new QComboBox),
      m_unchanged(new QCheckBox(tr("Show unchanged layers"))),
      m_summary(new Notice),
      m_table(new QTableView),
      m_empty(new EmptyState("branches", tr("Why do two models differ?"),
                             tr("Add a second model, or paste another framework's listing. Strata lines up the "
                                "layers and gives the reason for each difference.")))
{
    addWidget(m_empty);
    addWidget(createPage());
    setUpTable();
    connect(m_empty->addButton(tr("Add a Model")), &QPushButton::clicked, this, &DiffView::modelWanted);
    connect(m_empty->addButton(tr("Paste a Listing")), &QPushButton::clicked, this, &DiffView::listingWanted);
    connect(m_a, &QComboBox::currentIndexChanged, this, &DiffView::compare);
    connect(m_b, &QComboBox::currentIndexChanged, this, &DiffView::compare);
    connect(m_unchanged, &QCheckBox::toggled, this, [this] { showDiff(m_diff); });
    connect(m_table, &QTableView::activated, this, &DiffView::choose);
    connect(m_comparing, &BackgroundTask::failed, this, [this](const QString& message) {
        showDiff({});
        m_summary->showMessage(Notice::Kind::Error, message);
    });
}

QWidget* DiffView::createPage()
{
    auto* header = new QHBoxLayout;
    for (const auto& [choice, title] : {std::pair{m_a, tr("A")}, {m_b, tr("B")}}) {
        choice->setAccessibleName(tr("Model %1").arg(title));
        choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        choice->setMinimumContentsLength(22);
        header->addWidget(new PlainLabel(title, PlainLabel::Role::Heading));
        header->addWidget(choice);
        header->addSpacing(spacing::normal);
    }
    header->addStretch();
    header->addWidget(m_unchanged);
    header->addWidget(copyButton(m_table));

    auto* page = new QFrame;
    page->setProperty("role", "card");
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    layout->setSpacing(spacing::normal);
    layout->addLayout(header);
    layout->addWidget(m_summary);
    layout->addWidget(m_table, 1);
    return page;
}

void DiffView::setUpTable()
{
    m_summary->setObjectName("diffSummary");
    m_table->setModel(m_rows);
    m_table->setAccessibleName(tr("Differences"));
    m_table->setProperty("role", "flat");
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_table->setTabKeyNavigation(false);
    m_table->setShowGrid(false);
    m_table->setItemDelegate(new PaddedCells(this));
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setMinimumSectionSize(m_table->fontMetrics().height() + spacing::wide);
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->horizontalHeader()->setHighlightSections(false);
}

void DiffView::refresh()
{
    const QSignalBlocker quietA(m_a);
    const QSignalBlocker quietB(m_b);
    const auto rows = static_cast<int>(m_models->all().size());
    const int formerA = m_a->currentIndex();
    const int formerB = m_b->currentIndex();
    const int formerRows = m_b->count();
    const QString nameA = m_a->currentText();
    const QString nameB = m_b->currentText();
    m_a->clear();
    m_b->clear();
    for (int row = 0; row < rows; ++row) {
        const ComparedModel& model = m_models->all()[row];
        if (model.plan)
            m_a->addItem(model.name, row);
        m_b->addItem(model.name, row);
    }
    // While the list keeps its length, only the document's name can have changed.
    m_a->setCurrentIndex(std::max(0, rows == formerRows ? formerA : m_a->findText(nameA)));
    const int keptB = rows == formerRows ? formerB : m_b->findText(nameB);
    m_b->setCurrentIndex(rows > formerRows || keptB < 0 ? rows - 1 : keptB);
    if (rows > formerRows && rows >= 2 && m_models->all()[rows - 1].plan && m_models->all()[rows - 2].plan)
        m_a->setCurrentIndex(m_a->findData(rows - 2));
    if (rows != formerRows && chosenRow(m_a) == chosenRow(m_b))
        m_b->setCurrentIndex(chosenRow(m_a) == 0 ? rows - 1 : 0);
    compare();
}

void DiffView::compare()
{
    const bool possible = m_b->count() >= 2 && m_a->count() >= 1;
    setCurrentIndex(possible ? 1 : 0);
    m_comparing->cancel();
    if (!possible)
        return;
    const ComparedModel& a = m_models->all()[chosenRow(m_a)];
    const ComparedModel& b = m_models->all()[chosenRow(m_b)];
    for (const ComparedModel* model : {&a, &b}) {
        if (const QString problem = model->problem(); !problem.isEmpty()) {
            showDiff({});
            m_summary->showMessage(Notice::Kind::Warning, tr("%1 cannot be compared. %2").arg(model->name, problem));
            return;
        }
    }
    m_comparing->run(
        [a, b, convention = m_models->convention()](const std::stop_token&) {
            return b.listing ? diff(*a.plan, *b.listing) : diff(*a.plan, *b.plan, convention);
        },
        [this](Diff found) { showDiff(std::move(found)); });
}

void DiffView::showDiff(Diff diff)
{
    m_diff = std::move(diff);
    m_rows->setDiff(m_diff, m_unchanged->isChecked());
    if (!m_diff.summary.empty())
        m_summary->showMessage(Notice::Kind::Note, QString::fromStdString(m_diff.summary));
    fitColumns();
}

void DiffView::resizeEvent(QResizeEvent* event)
{
    QStackedWidget::resizeEvent(event);
    fitColumns();
}

void DiffView::fitColumns()
{
    m_table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    m_table->setWordWrap(false);
    for (int column = 0; column < DiffModel::Reason; ++column)
        m_table->resizeColumnToContents(column);
    const auto widthOfAll = [this](int widest) {
        int sum = 0;
        for (int column = 0; column < DiffModel::Reason; ++column)
            sum += std::min(m_table->columnWidth(column), widest);
        return sum;
    };
    int widest = widestName;
    while (widest > narrowestName && widthOfAll(widest) + roomForReason > width())
        --widest;
    for (int column = 0; column < DiffModel::Reason; ++column)
        m_table->setColumnWidth(column, std::min(m_table->columnWidth(column), widest));
    if (m_rows->rowCount() <= mostWrappedRows) {
        m_table->setWordWrap(true);
        m_table->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    }
}

void DiffView::choose(const QModelIndex& index)
{
    const DiffRow& row = m_rows->row(index.row());
    for (const auto& [choice, side] : {std::pair{m_a, &row.a}, {m_b, &row.b}}) {
        if (m_models->all()[chosenRow(choice)].live && !side->address.empty()) {
            emit layerChosen(side->address);
            return;
        }
    }
}

} // namespace strata
