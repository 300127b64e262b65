#include "editor/PretrainedGallery.h"

#include "common/Controls.h"
#include "common/TableCard.h"
#include "common/Theme.h"
#include "compute/Devices.h"
#include "core/Text.h"
#include "runs/loop/RunControl.h"
#include "suggest/Pace.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QStandardItemModel>
#include <QTreeView>

namespace strata {
namespace {

constexpr int timeColumn = 4;
constexpr double picturesTimed = 1000;

QStandardItem* amountItem(const std::string& text)
{
    auto* item = new QStandardItem(QString::fromStdString(text));
    item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    item->setFont(Theme::numberFont());
    return item;
}

} // namespace

PretrainedGallery::PretrainedGallery(QWidget* parent)
    : QWidget(parent), m_rows(new QStandardItemModel(this)), m_table(makeTable("pretrained", tr("Pretrained models")))
{
    m_rows->setHorizontalHeaderLabels({tr("Model"), tr("Parameters"), tr("MACs"), tr("Download"), tr("1,000 pictures"),
                                       tr("Licence"), tr("What it is")});
    for (int column = 1; column <= timeColumn; ++column)
        m_rows->horizontalHeaderItem(column)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    for (const PretrainedModel& model : pretrainedModels())
        addRow(model);
    m_table->setModel(m_rows);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setTextElideMode(Qt::ElideRight);
    m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->header()->setSectionResizeMode(m_rows->columnCount() - 1, QHeaderView::Stretch);
    m_table->setCurrentIndex(m_rows->index(0, 0));
    setFocusProxy(m_table);

    auto* compare = new QPushButton(tr("Compare"));
    compare->setObjectName("comparePretrained");
    compare->setToolTip(tr("Add the selected models to the Compare page"));
    auto* use = new QPushButton(tr("Use It"));
    use->setObjectName("usePretrained");
    use->setToolTip(tr("Fine-tune it on your pictures. Nothing is downloaded until you agree."));
    auto* note = new PlainLabel(tr("Without their heads, at 224×224. The time is that of one pass on this processor, "
                                   "which is most of training a head."),
                                PlainLabel::Role::Muted);
    note->setWordWrap(true);
    auto* card = new QFrame;
    QHBoxLayout* header = layOutCard(card, m_table);
    header->addWidget(note, 1);
    header->addWidget(compare);
    header->addWidget(use);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(card);

    const auto choose = [this] { emit chosen(&pretrainedModels()[m_table->currentIndex().row()]); };
    connect(use, &QPushButton::clicked, this, choose);
    connect(m_table, &QTreeView::activated, this, choose);
    connect(compare, &QPushButton::clicked, this, [this] {
        std::vector<Experiment> models;
        for (const QModelIndex& index : m_table->selectionModel()->selectedRows())
            models.push_back(pretrainedModels()[index.row()].experiment);
        emit comparisonRequested(models);
    });
    connect(&m_timing, &BackgroundTask::failed, this, [this](const QString& message) {
        m_rows->item(m_timed, timeColumn)->setText("–");
        m_rows->item(m_timed++, timeColumn)->setToolTip(plainToolTip(message));
        timeNext();
    });
}

void PretrainedGallery::addRow(const PretrainedModel& model)
{
    const Totals totals = analyse(model.experiment.model).totals;
    auto* name = new QStandardItem(QString::fromStdString(model.experiment.name));
    name->setToolTip(plainToolTip(QString::fromStdString(model.source)));
    auto* description = new QStandardItem(QString::fromStdString(model.experiment.description));
    description->setToolTip(plainToolTip(description->text()));
    m_rows->appendRow({name, amountItem(formatCount(totals.parameters())), amountItem(formatCompact(totals.macs)),
                       amountItem(formatBytes(model.bytes)), amountItem("…"),
                       new QStandardItem(QString::fromStdString(model.licence)), description});
}

void PretrainedGallery::showEvent(QShowEvent* /*event*/)
{
    timeNext();
}

void PretrainedGallery::hideEvent(QHideEvent* /*event*/)
{
    m_timing.cancel();
}

void PretrainedGallery::timeNext()
{
    if (m_timed == m_rows->rowCount())
        return;
    const auto measure = [model = &pretrainedModels()[m_timed]](const std::stop_token& stop) {
        const Progress stoppable = [&](std::string_view, std::int64_t, std::int64_t) {
            if (stop.stop_requested())
                throw StopRequested();
        };
        return secondsToPredict(*openBackend("cpu", {.precision = Precision::Mixed}), model->experiment.model, 0.25,
                                stoppable);
    };
    m_timing.run(measure, [this](double seconds) {
        m_rows->item(m_timed++, timeColumn)->setText(QString::fromStdString(formatDuration(picturesTimed * seconds)));
        timeNext();
    });
}

} // namespace strata
