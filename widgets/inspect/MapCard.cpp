#include "inspect/MapCard.h"

#include "common/Controls.h"
#include "common/TableCard.h"
#include "samples/SampleGrid.h"

#include <QBoxLayout>
#include <QEvent>
#include <QSlider>

namespace strata {

SliceSlider::SliceSlider(QWidget* parent) : QWidget(parent), m_slider(new QSlider(Qt::Horizontal))
{
    auto* label = new PlainLabel({}, PlainLabel::Role::Muted);
    label->setFont(Theme::numberFont());
    label->setMinimumWidth(label->fontMetrics().horizontalAdvance(tr("Slice %1").arg(888)));
    m_slider->setAccessibleName(tr("Slice"));
    m_slider->setFixedWidth(120);
    m_slider->setRange(0, 0);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(spacing::normal, 0, 0, 0);
    layout->addWidget(m_slider);
    layout->addWidget(label);
    connect(m_slider, &QSlider::valueChanged, this, [this, label](int slice) {
        label->setText(tr("Slice %1").arg(slice + 1));
        emit sliceChanged(slice);
    });
    hide();
}

void SliceSlider::setSlices(int slices)
{
    setVisible(slices > 1);
    if (slices == m_slider->maximum() + 1)
        return;
    m_slider->setMaximum(slices - 1);
    m_slider->setPageStep(1 + slices / 16);
    m_slider->setValue(slices / 2);
}

int SliceSlider::slice() const
{
    return m_slider->value();
}

MapCard::MapCard(const char* name, const QString& heading, QWidget* choice, QWidget* parent)
    : QFrame(parent),
      m_grid(new SampleGrid),
      m_note(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_slice(new SliceSlider)
{
    m_grid->setObjectName(name);
    m_grid->setAccessibleName(heading);
    setSide(usualSide);
    m_note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_note->installEventFilter(this);
    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins(spacing::normal, spacing::tight, 0, 0);
    column->addWidget(m_grid);

    QHBoxLayout* header = layOutCard(this, body);
    header->setSpacing(spacing::normal);
    header->addWidget(new PlainLabel(heading, PlainLabel::Role::Heading));
    if (choice != nullptr)
        header->addWidget(choice);
    header->addWidget(m_note, 1);
    header->addWidget(m_slice);
    connect(m_slice, &SliceSlider::sliceChanged, m_grid, &SampleGrid::setSlice);
}

void MapCard::setTiles(std::vector<Tile> tiles, const QString& note)
{
    m_wholeNote = note;
    fitNote();
    m_slice->setSlices(tiles.empty() || m_follows ? 1 : tiles.front().slices);
    m_grid->setTiles(std::move(tiles));
}

void MapCard::follow(const SliceSlider* leader)
{
    m_follows = true;
    connect(leader, &SliceSlider::sliceChanged, m_grid, &SampleGrid::setSlice);
}

void MapCard::setSide(int side)
{
    m_grid->setSide(side);
}

bool MapCard::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        fitNote();
    return QFrame::eventFilter(watched, event);
}

void MapCard::fitNote()
{
    m_note->setText(m_note->fontMetrics().elidedText(m_wholeNote, Qt::ElideRight, m_note->width()));
    m_note->setToolTip(m_note->text() == m_wholeNote ? QString() : plainToolTip(m_wholeNote));
}

} // namespace strata
