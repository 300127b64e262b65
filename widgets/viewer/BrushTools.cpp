#include "viewer/BrushTools.h"

#include "common/Icons.h"
#include "common/TableCard.h"
#include "viewer/Scene.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>

namespace strata {

BrushTools::BrushTools(Scene* scene, QWidget* viewer)
    : QWidget(viewer),
      m_scene(scene),
      m_brush(new QAction(icon("brush"), tr("Brush (B)"), this)),
      m_eraser(new QAction(icon("eraser"), tr("Eraser (E)"), this)),
      m_class(new QComboBox),
      m_discard(new QPushButton(tr("Discard"))),
      m_save(new QPushButton)
{
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(spacing::tight);
    for (const auto& [action, name, key, tool] : {std::tuple(m_brush, "brush", Qt::Key_B, Scene::Tool::Brush),
                                                  {m_eraser, "eraser", Qt::Key_E, Scene::Tool::Eraser}}) {
        action->setObjectName(name);
        action->setCheckable(true);
        action->setShortcut(key);
        viewer->addAction(action);
        connect(action, &QAction::triggered, this, [this, chosen = tool](bool isOn) {
            m_scene->change([&](Scene::Look& look) { look.tool = isOn ? chosen : Scene::Tool::Pointer; });
        });
        row->addWidget(buttonFor(action));
    }
    m_class->setObjectName("brushClass");
    m_class->setAccessibleName(tr("Class to paint"));
    m_class->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_class->setMinimumContentsLength(8);
    auto* size = new QSpinBox;
    size->setAccessibleName(tr("Size of the brush"));
    size->setToolTip(size->accessibleName());
    size->setRange(1, 500);
    size->setSuffix(tr(" px"));
    size->setValue(scene->look().brushSize);
    QAction* undo = scene->strokes()->createUndoAction(this, tr("Undo the stroke"));
    undo->setIcon(icon("undo"));
    QAction* redo = scene->strokes()->createRedoAction(this, tr("Redo the stroke"));
    redo->setIcon(icon("redo"));
    auto* opacity = new QSlider(Qt::Horizontal);
    opacity->setAccessibleName(tr("Opacity of the masks"));
    opacity->setToolTip(opacity->accessibleName());
    opacity->setRange(0, 100);
    opacity->setValue(qRound(100 * scene->look().opacity));
    opacity->setFixedWidth(72);
    m_discard->setObjectName("discardStrokes");
    m_save->setObjectName("saveMask");
    for (QWidget* part : std::initializer_list<QWidget*>{m_class, size, buttonFor(undo), buttonFor(redo), opacity})
        row->addWidget(part);
    row->addStretch();
    row->addWidget(m_discard);
    row->addWidget(m_save);

    connect(m_class, &QComboBox::activated, this, [this](int label) {
        m_scene->change([&](Scene::Look& look) {
            look.brushClass = static_cast<PixelClass>(label);
            look.tool = Scene::Tool::Brush;
        });
    });
    connect(size, &QSpinBox::valueChanged, this,
            [this](int cells) { m_scene->change([&](Scene::Look& look) { look.brushSize = cells; }); });
    connect(opacity, &QSlider::valueChanged, this,
            [this](int percent) { m_scene->change([&](Scene::Look& look) { look.opacity = percent / 100.0; }); });
    connect(m_discard, &QPushButton::clicked, this, [strokes = scene->strokes()] {
        strokes->setIndex(std::max(strokes->cleanIndex(), 0));
        strokes->setClean();
    });
    connect(m_save, &QPushButton::clicked, this, &BrushTools::saveRequested);
    connect(scene, &Scene::sampleChanged, this, &BrushTools::offerClasses);
    connect(scene, &Scene::changed, this, &BrushTools::followScene);
    connect(scene->strokes(), &QUndoStack::indexChanged, this, &BrushTools::followScene);
    connect(scene->strokes(), &QUndoStack::cleanChanged, this, &BrushTools::followScene);
    hide();
}

void BrushTools::setSavesLabels(bool saves)
{
    m_savesLabels = saves;
    followScene();
}

void BrushTools::offerClasses()
{
    if (!m_scene->sample())
        return;
    setVisible(!m_scene->mask(Overlay::Truth).empty() || !m_scene->mask(Overlay::Prediction).empty());
    m_class->clear();
    for (PixelClass label = 0; const QString& name : m_scene->legend().names) {
        QPixmap swatch(12, 12);
        swatch.fill(QColor::fromRgba(m_scene->legend().colourOf(label++)));
        m_class->addItem(swatch, name);
    }
}

void BrushTools::followScene()
{
    const Scene::Look& look = m_scene->look();
    m_brush->setChecked(look.tool == Scene::Tool::Brush);
    m_eraser->setChecked(look.tool == Scene::Tool::Eraser);
    m_class->setCurrentIndex(look.brushClass);

    const bool isPainted = !m_scene->strokes()->isClean();
    const bool isPrediction = m_scene->paintedOverlay() == Overlay::Prediction;
    const QString asLabel = isPrediction ? tr("Save the Prediction as Label") : tr("Save as Label");
    m_save->setText(m_savesLabels ? asLabel : tr("Save the Mask…"));
    m_save->setToolTip(m_savesLabels ? tr("New runs learn from it. The mask's own file is kept.") : QString());
    m_save->setEnabled(m_scene->sample() != nullptr && (isPainted || isPrediction));
    setStyleProperty(m_save, "role", isPainted ? "primary" : "");
    m_discard->setVisible(isPainted);
}

} // namespace strata
