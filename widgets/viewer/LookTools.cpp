#include "viewer/LookTools.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/TableCard.h"
#include "viewer/Scene.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QToolButton>

#include <algorithm>

namespace strata {
namespace {

struct CtPreset {
    const char* name;
    float level;
    float width;
};

constexpr std::array<CtPreset, 5> ctPresets{{{QT_TRANSLATE_NOOP("strata::LookTools", "Soft tissue"), 40, 400},
                                             {QT_TRANSLATE_NOOP("strata::LookTools", "Lung"), -600, 1500},
                                             {QT_TRANSLATE_NOOP("strata::LookTools", "Bone"), 400, 1800},
                                             {QT_TRANSLATE_NOOP("strata::LookTools", "Brain"), 40, 80},
                                             {QT_TRANSLATE_NOOP("strata::LookTools", "Liver"), 60, 150}}};

std::array<float, 2> windowOf(double level, double width)
{
    return {static_cast<float>(level - width / 2), static_cast<float>(level + width / 2)};
}

} // namespace

LookTools::LookTools(Scene* scene, QWidget* parent)
    : QWidget(parent),
      m_scene(scene),
      m_planes(new QComboBox),
      m_preset(new QComboBox),
      m_level(new QDoubleSpinBox),
      m_width(new QDoubleSpinBox)
{
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(spacing::tight);
    for (const auto& [choice, name, title] :
         {std::tuple(m_planes, "planes", tr("Planes")), {m_preset, "preset", tr("Window and level")}}) {
        choice->setObjectName(name);
        choice->setAccessibleName(title);
        choice->setToolTip(title);
        choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        row->addWidget(choice);
    }
    m_preset->setPlaceholderText(tr("Custom"));
    for (const auto& [box, title] : {std::pair(m_level, tr("Level")), {m_width, tr("Window")}}) {
        box->setAccessibleName(title);
        box->setToolTip(tr("Dragging with the right button changes these too."));
        box->setRange(box == m_width ? 0 : -1e9, 1e9);
        box->setButtonSymbols(QAbstractSpinBox::NoButtons);
        box->setKeyboardTracking(false);
        box->setFixedWidth(66);
        row->addSpacing(spacing::tight);
        row->addWidget(new PlainLabel(title, PlainLabel::Role::Muted));
        row->addWidget(box);
        connect(box, &QDoubleSpinBox::valueChanged, this, [this] {
            m_scene->change([&](Scene::Look& look) { look.window = windowOf(m_level->value(), m_width->value()); });
        });
    }
    row->addStretch();
    for (const auto& [picture, title, factor] : {std::tuple("subtract", tr("Zoom out (-)"), 1 / 1.5),
                                                 {"add", tr("Zoom in (+)"), 1.5},
                                                 {"fit", tr("Show everything (0)"), 0.0}}) {
        auto* zoom = new QAction(icon(picture), title, this);
        connect(zoom, &QAction::triggered, this, [this, by = factor] {
            m_scene->change([&](Scene::Look& look) {
                look.zoom *= by;
                if (m_planes->count() > 0)
                    look.centre = look.cursor;
            });
        });
        row->addWidget(buttonFor(zoom));
    }

    connect(m_planes, &QComboBox::activated, this, &LookTools::planeChosen);
    connect(m_preset, &QComboBox::activated, this, [this](int index) {
        m_scene->change([&](Scene::Look& look) {
            look.window = index == 0 ? m_scene->sample()->original.usualWindow()
                                     : windowOf(ctPresets.at(index - 1).level, ctPresets.at(index - 1).width);
        });
        m_preset->setCurrentIndex(index);
    });
    connect(scene, &Scene::sampleChanged, this, &LookTools::offerChoices);
    connect(scene, &Scene::changed, this, &LookTools::showWindow);
    offerChoices();
}

std::optional<int> LookTools::plane() const
{
    return m_planes->currentIndex() > 0 ? std::optional(m_planes->currentIndex() - 1) : std::nullopt;
}

bool LookTools::hasPreset() const
{
    return m_preset->currentIndex() > 0;
}

void LookTools::offerChoices()
{
    const ViewedSample* sample = m_scene->sample();
    setEnabled(sample != nullptr);
    if (!sample)
        return;
    // Three planes of truth, prediction and error would each be small.
    const int usual = sample->prediction.empty() || sample->original.mask.empty() ? 0 : 1;
    const int chosen = m_planes->count() > 0 ? m_planes->currentIndex() : usual;
    m_planes->clear();
    if (const std::vector<Plane> planes = planesOf(sample->original); planes.size() > 1) {
        m_planes->addItem(tr("Three planes"));
        for (const Plane& plane : planes)
            m_planes->addItem(QString::fromStdString(plane.name));
        m_planes->setCurrentIndex(chosen);
    }
    m_planes->setVisible(m_planes->count() > 0);

    const int preset = std::max(m_preset->currentIndex(), 0);
    m_preset->clear();
    m_preset->addItem(tr("Whole range"));
    for (const CtPreset& ct : std::span(ctPresets).first(sample->original.isScan ? ctPresets.size() : 0))
        m_preset->addItem(tr("CT: %1").arg(tr(ct.name)));
    m_preset->setCurrentIndex(preset < m_preset->count() ? preset : 0);
    m_shownWindow.reset();
}

void LookTools::showWindow()
{
    const auto [black, white] = m_scene->look().window;
    if (m_shownWindow && m_shownWindow != m_scene->look().window)
        m_preset->setCurrentIndex(-1);
    m_shownWindow = m_scene->look().window;
    for (const auto& [box, value] : {std::pair(m_level, (black + white) / 2), {m_width, white - black}}) {
        const QSignalBlocker quiet(box);
        box->setDecimals(white - black < 20 ? 3 : 0);
        box->setValue(value);
    }
}

} // namespace strata
