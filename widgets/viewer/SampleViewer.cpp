#include "viewer/SampleViewer.h"

#include "common/Controls.h"
#include "common/Stepper.h"
#include "session/Correcting.h"
#include "session/Document.h"
#include "session/ProgressRow.h"
#include "viewer/BrushTools.h"
#include "viewer/LegendView.h"
#include "viewer/LookTools.h"
#include "viewer/PlaneView.h"

#include <QFileDialog>
#include <QGridLayout>
#include <QKeyEvent>

namespace strata {
namespace {

QString sizesOf(const Original& original)
{
    QStringList cells;
    QStringList steps;
    for (const data::Axis axis : data::allAxes) {
        if (axis == data::Depth && original.grid.size(axis) == 1)
            continue;
        cells << QString::number(original.grid.size(axis));
        steps << QString::number(original.geometry.spacing[axis], 'g', 3);
    }
    return steps.contains("0") ? cells.join("×")
                               : SampleViewer::tr("%1 at %2 mm").arg(cells.join("×"), steps.join("×"));
}

} // namespace

ViewedSample viewedSample(const Dataset& dataset, std::uint32_t row, const QString& label)
{
    Original original = dataset.readOriginal(row);
    ViewedSample sample{.resolved = dataset.resolved(), .caption = label, .correction = dataset.correctionOf(row)};
    sample.original = std::move(original);
    return sample;
}

SampleViewer::SampleViewer(Document* document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_scene(new Scene(this)),
      m_name(new PlainLabel({}, PlainLabel::Role::Heading)),
      m_facts(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_stepper(new Stepper(1)),
      m_look(new LookTools(m_scene)),
      m_brush(new BrushTools(m_scene, this)),
      m_notice(new Notice),
      m_views(new QGridLayout)
{
    m_name->setObjectName("viewedName");
    m_name->setMinimumWidth(1);
    m_facts->setObjectName("viewedFacts");
    m_facts->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_notice->setDismissible(true);
    auto* progress = new ProgressRow;
    progress->follow(&m_reading);
    auto* header = new QHBoxLayout;
    header->setSpacing(spacing::normal);
    header->addStrut(progress->sizeHint().height());
    header->addWidget(m_name);
    header->addWidget(m_facts, 1);
    header->addWidget(progress);
    header->addWidget(m_stepper);
    m_views->setSpacing(2);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(spacing::tight);
    column->addLayout(header);
    column->addWidget(m_look);
    column->addLayout(m_views, 1);
    column->addStretch();
    column->addWidget(new LegendView(m_scene));
    column->addWidget(m_notice);
    column->addWidget(m_brush);

    connect(m_stepper, &Stepper::moved, this, &SampleViewer::read);
    connect(m_look, &LookTools::planeChosen, this, &SampleViewer::layOutViews);
    connect(m_scene, &Scene::sampleChanged, this, &SampleViewer::layOutViews);
    connect(m_scene->strokes(), &QUndoStack::cleanChanged, this, &SampleViewer::followStrokes, Qt::QueuedConnection);
    connect(m_brush, &BrushTools::saveRequested, this, &SampleViewer::save);
    connect(document, &Document::changed, this, [this] { m_brush->setSavesLabels(correctsDocument()); });
    connect(&m_reading, &ProgressTask::failed, this, [this](const QString& message) {
        display(nullptr);
        m_notice->showMessage(Notice::Kind::Error, message);
    });
}

void SampleViewer::setSamples(ViewerSource samples, int index)
{
    m_samples = std::move(samples);
    m_stepper->reset(m_samples.count, std::clamp(index, 0, std::max(m_samples.count - 1, 0)));
    read();
}

int SampleViewer::index() const
{
    return m_stepper->first();
}

void SampleViewer::showEvent(QShowEvent*)
{
    if (m_isStale)
        read();
}

/// The window's own Undo would take these keys.
bool SampleViewer::event(QEvent* event)
{
    if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress)
        return QWidget::event(event);
    const auto* key = static_cast<QKeyEvent*>(event);
    QUndoStack* strokes = m_scene->strokes();
    const bool undoes = key->matches(QKeySequence::Undo) && !strokes->isClean() && strokes->canUndo();
    if (!undoes && !(key->matches(QKeySequence::Redo) && strokes->canRedo()))
        return QWidget::event(event);
    if (event->type() == QEvent::KeyPress)
        undoes ? strokes->undo() : strokes->redo();
    event->accept();
    return true;
}

void SampleViewer::read()
{
    m_reading.cancel();
    m_isStale = !isVisible() || hasUnsavedStrokes();
    if (m_isStale)
        return;
    if (m_samples.count == 0)
        return display(nullptr);
    m_reading.start([this, read = m_samples.read, at = index()](const Progress& progress) {
        report(progress, "Reading", 0);
        return [this, sample = std::make_shared<ViewedSample>(read(at, progress))] { display(sample); };
    });
}

void SampleViewer::display(const std::shared_ptr<ViewedSample>& sample)
{
    m_isStale = hasUnsavedStrokes();
    if (m_isStale)
        return;
    const QString name = sample ? QString::fromStdString(sample->original.name) : QString();
    // The same sample comes again after a correction, or from another checkpoint.
    const bool isSame = sample && m_scene->sample() && m_scene->sample()->original.name == sample->original.name;
    const Scene::Look look = m_scene->look();
    m_owner = m_samples.owner;
    m_scene->setSample(sample, sample && sample->original.isScan && m_look->hasPreset());
    if (isSame)
        m_scene->setLook(look);
    else
        m_notice->clear();
    m_name->setText(name.section('/', -2));
    m_name->setToolTip(plainToolTip(name));
    m_brush->setSavesLabels(correctsDocument());
    showCell(-1);
}

void SampleViewer::layOutViews()
{
    const bool hadFocus = qobject_cast<PlaneView*>(focusWidget()) != nullptr && focusWidget()->hasFocus();
    qDeleteAll(findChildren<PlaneView*>());
    if (!m_scene->sample())
        return;
    std::vector<Overlay> overlays{Overlay::Truth, Overlay::Prediction};
    std::erase_if(overlays, [&](Overlay overlay) { return m_scene->mask(overlay).empty(); });
    if (overlays.size() != 1)
        overlays.push_back(overlays.empty() ? Overlay::None : Overlay::Error);
    std::vector<Plane> planes = planesOf(m_scene->sample()->original);
    if (m_look->plane() && planes.size() > 1)
        planes = {planes[*m_look->plane()]};
    for (int row = 0; row < std::ssize(planes); ++row) {
        for (int column = 0; column < std::ssize(overlays); ++column) {
            auto* view = new PlaneView(m_scene, planes[row], overlays[column]);
            m_views->addWidget(view, overlays.size() > 1 ? row : 0, overlays.size() > 1 ? column : row);
            connect(view, &PlaneView::hovered, this, &SampleViewer::showCell);
        }
    }
    if (hadFocus)
        findChild<PlaneView*>()->setFocus();
}

void SampleViewer::showCell(std::int64_t cell)
{
    const ViewedSample* sample = m_scene->sample();
    if (!sample)
        return m_facts->clear();
    QStringList facts{sample->caption, sizesOf(sample->original)};
    if (cell >= 0) {
        const data::Grid& grid = sample->original.grid;
        QStringList values;
        for (const float value :
             std::span(grid.values).subspan(cell * grid.extent.channels, std::min(grid.extent.channels, 4)))
            values << QString::number(value, 'g', 6);
        facts = {values.join(", ")};
        for (const auto& [overlay, pattern] :
             {std::pair(Overlay::Truth, tr("truth: %1")), {Overlay::Prediction, tr("prediction: %1")}}) {
            if (!m_scene->mask(overlay).empty())
                facts << pattern.arg(m_scene->legend().nameOf(m_scene->mask(overlay)[cell]));
        }
    }
    facts.removeAll(QString());
    m_facts->setText(facts.join(" · "));
}

void SampleViewer::followStrokes()
{
    m_stepper->setEnabled(!hasUnsavedStrokes());
    m_stepper->setToolTip(hasUnsavedStrokes() ? tr("Save or discard your strokes first.") : QString());
    if (m_isStale)
        read();
}

bool SampleViewer::correctsDocument() const
{
    return m_scene->sample() && m_scene->sample()->correction && m_owner && hasDataOf(*m_document, *m_owner);
}

void SampleViewer::save()
try {
    const std::span<const PixelClass> painted = m_scene->mask(m_scene->paintedOverlay());
    if (correctsDocument())
        return saveAsLabel({painted.begin(), painted.end()});
    const ViewedSample& sample = *m_scene->sample();
    const QString ending = QString::fromStdString(sample.original.maskEnding());
    const QFileInfo own(QString::fromStdString(sample.original.file));
    QFileDialog dialog(this, tr("Save the Mask"), own.baseName() + "_mask" + ending, '*' + ending);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(ending);
    if (dialog.exec() != QDialog::Accepted)
        return;
    const QString file = dialog.selectedFiles().front();
    if (QFileInfo(file) == own)
        return m_notice->showMessage(Notice::Kind::Error, tr("That is the sample itself. Choose another name."));
    sample.original.writeMask(file.toStdString(), {painted.begin(), painted.end()}, sample.resolved);
    m_scene->strokes()->setClean();
    m_notice->showMessage(Notice::Kind::Note, tr("Saved as %1.").arg(file));
} catch (const std::exception& error) {
    m_notice->showMessage(Notice::Kind::Error, QString::fromUtf8(error.what()));
}

void SampleViewer::saveAsLabel(std::vector<PixelClass> classes)
{
    const ViewedSample& sample = *m_scene->sample();
    Correction correction = currentCorrection(*m_document, *sample.correction);
    const std::filesystem::path file = newMaskFile(*m_document, correction, sample.original.maskEnding());
    sample.original.writeMask(file, std::move(classes), sample.resolved);
    correction.mask = file;
    m_scene->strokes()->setClean();
    applyCorrections(*m_document, tr("Correct a Mask"), {correction});
    m_notice->showMessage(
        Notice::Kind::Note,
        tr("New runs will use %1. The mask's own file is kept.").arg(QString::fromStdString(file.filename())));
}

} // namespace strata
