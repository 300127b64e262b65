#include "dataset/SamplePanel.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "samples/SampleGrid.h"
#include "session/Document.h"
#include "viewer/SampleActions.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>

#include <algorithm>

namespace strata {

SamplePanel::SamplePanel(Document* document, Mode mode, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_request{.count = mode == Mode::Plain ? 60 : 12},
      m_split(new QComboBox),
      m_class(new QComboBox),
      m_slice(new QSlider(Qt::Horizontal)),
      m_sliceLabel(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_caption(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_notice(new Notice),
      m_grid(new SampleGrid),
      m_actions(new SampleActions(document, m_grid))
{
    const bool plain = mode == Mode::Plain;
    if (!plain)
        m_request.augment.emplace();
    m_grid->setObjectName(plain ? "samples" : "augmented");
    m_grid->setAccessibleName(plain ? tr("Samples") : tr("Samples before and after augmentation"));
    m_split->setAccessibleName(tr("Split"));
    m_split->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_class->setObjectName("class");
    m_class->setAccessibleName(tr("Class"));
    m_class->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_class->setMinimumContentsLength(10);
    m_slice->setAccessibleName(tr("Slice"));
    m_slice->setMaximumWidth(140);
    m_sliceLabel->setFont(Theme::numberFont());
    m_caption->setMinimumWidth(1);
    auto* more = new QPushButton(plain ? tr("Other samples") : tr("Draw again"));

    auto* tools = new QHBoxLayout;
    tools->setContentsMargins(0, 0, spacing::wide, 0);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_split, m_class, m_caption, m_slice, m_sliceLabel})
        tools->addWidget(widget);
    tools->addStretch();
    if (plain)
        tools->addWidget(m_actions->button());
    tools->addWidget(more);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, 0, 0);
    layout->setSpacing(spacing::normal);
    layout->addLayout(tools);
    layout->addWidget(m_grid, 1);
    layout->addWidget(m_notice);

    connect(m_split, &QComboBox::activated, this, &SamplePanel::reload);
    connect(m_class, &QComboBox::activated, this, &SamplePanel::reload);
    connect(m_grid, &SampleGrid::activated, this,
            [this](const QModelIndex& index) { emit sampleChosen(*m_grid->tiles()[index.row()].row); });
    connect(m_actions, &SampleActions::originalRequested, this,
            [this](int tile) { emit sampleChosen(*m_grid->tiles()[tile].row); });
    connect(more, &QPushButton::clicked, this, [this] {
        ++m_request.round;
        ++m_request.draw;
        reload();
    });
    connect(m_slice, &QSlider::valueChanged, this, [this](int slice) {
        m_grid->setSlice(slice - 1);
        m_sliceLabel->setText(tr("Slice %1").arg(slice));
    });
    connect(&m_reading, &ProgressTask::failed, this,
            [this](const QString& message) { m_notice->showMessage(Notice::Kind::Error, message); });
    setDataset({});
}

void SamplePanel::setDataset(const std::optional<Dataset>& dataset, bool keepsSamples)
{
    m_dataset = dataset;
    Experiment owner = m_document->experiment();
    if (dataset) {
        owner.data = dataset->resolved();
        owner.model.input = dataset->task().input;
    }
    m_actions->setOwner(dataset ? std::optional(owner) : std::nullopt);
    const QVariant split = m_split->currentData();
    const QString chosenClass = m_class->currentText();
    m_split->clear();
    m_class->clear();
    const std::array titles{tr("Training, %1"), tr("Validation, %1"), tr("Test, %1")};
    for (int at = 0; dataset && at < std::ssize(allSplits); ++at) {
        if (const Subset& subset = dataset->split(allSplits[at]); !subset.empty())
            m_split->addItem(titles[at].arg(QString::fromStdString(formatCount(subset.size()))), at);
    }
    QStringList classes{tr("All classes")};
    const bool hasClasses = dataset && !dataset->task().type->takes(LabelKind::Masks);
    for (const std::string& name : hasClasses ? dataset->resolved().classes : std::vector<std::string>())
        classes << QString::fromStdString(name);
    m_class->addItems(classes);
    m_split->setCurrentIndex(std::max(0, m_split->findData(split)));
    m_class->setCurrentIndex(std::max(0, m_class->findText(chosenClass)));
    m_class->setVisible(classes.size() > 1 && !m_request.augment);
    m_split->setVisible(dataset && !m_request.augment);
    setEnabled(dataset.has_value());
    if (!dataset || !isVisible())
        showTiles({});
    if (!keepsSamples || m_grid->tiles().empty())
        reload();
}

std::vector<std::uint32_t> SamplePanel::rows() const
{
    return m_dataset ? m_dataset->split(allSplits[m_split->currentData().toInt()]).rows : std::vector<std::uint32_t>();
}

void SamplePanel::setAugmentations(const std::vector<Settings>& augment)
{
    if (std::exchange(m_request.augment, augment) != augment)
        reload();
}

void SamplePanel::showEvent(QShowEvent*)
{
    if (m_stale)
        reload();
}

void SamplePanel::reload()
{
    m_reading.cancel();
    m_stale = !isVisible();
    if (m_stale || !m_dataset)
        return;
    m_request.split = allSplits[m_split->currentData().toInt()];
    m_request.onlyClass = m_class->currentIndex() - 1;
    m_reading.start([this, dataset = *m_dataset, request = m_request](const Progress& progress) {
        return [this, tiles = readTiles(dataset, request, progress)] {
            showTiles(tiles);
            if (tiles.empty())
                m_notice->showMessage(Notice::Kind::Note, tr("This split has no samples of this class."));
        };
    });
}

void SamplePanel::showTiles(std::vector<Tile> tiles)
{
    const auto typical = std::ranges::find(tiles, false, &Tile::unreadable);
    const int slices = typical == tiles.end() ? 1 : typical->slices;
    m_caption->setText(m_request.augment ? tr("Before and after") : QString());
    if (typical != tiles.end() && !typical->pictures.empty() && !m_request.augment)
        m_caption->setText(tr("At %1").arg(QString::fromStdString(formatShape(typical->shape))));
    if (slices != m_slice->maximum()) {
        m_slice->setRange(1, slices);
        m_slice->setValue(slices / 2 + 1);
    }
    m_slice->setVisible(slices > 1);
    m_sliceLabel->setVisible(slices > 1);
    m_notice->clear();
    m_grid->setTiles(std::move(tiles));
}

} // namespace strata
