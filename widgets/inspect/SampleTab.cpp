#include "inspect/SampleTab.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/Numbers.h"
#include "common/Stepper.h"
#include "common/TableCard.h"
#include "inspect/AttentionCard.h"
#include "inspect/MapCard.h"
#include "inspect/MapPictures.h"
#include "inspect/PredictionText.h"
#include "inspect/SampleView.h"
#include "results/ResultText.h"
#include "results/TaskView.h"
#include "runs/store/TrainedModel.h"
#include "session/ProgressRow.h"

#include <QAction>
#include <QClipboard>
#include <QComboBox>
#include <QGridLayout>
#include <QGuiApplication>
#include <QHeaderView>
#include <QStandardItemModel>
#include <QStylePainter>
#include <QToolButton>
#include <QTreeView>

#include <algorithm>
#include <numeric>

namespace strata {
namespace {

constexpr int subjectRole = Qt::UserRole;
constexpr std::size_t mostSubjects = 1000;
/// The card of outputs grows between these, to show a long layer's path.
constexpr int narrowestSubjects = 270;
constexpr int widestSubjects = 345;

/// A path that does not fit keeps its end, which names the layer.
class LayerPathChoice : public QComboBox {
protected:
    void paintEvent(QPaintEvent*) override
    {
        QStylePainter painter(this);
        QStyleOptionComboBox option;
        initStyleOption(&option);
        const QRect room = style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
        option.currentText = fontMetrics().elidedText(option.currentText, Qt::ElideLeft, room.width());
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        painter.drawControl(QStyle::CE_ComboBoxLabel, option);
    }
};

QComboBox* makeLayerChoice(const char* name, const QString& accessibleName)
{
    auto* choice = new LayerPathChoice;
    choice->setObjectName(name);
    choice->setAccessibleName(accessibleName);
    choice->setToolTip(accessibleName);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    choice->setMaxVisibleItems(20);
    choice->setMinimumWidth(1);
    return choice;
}

/// Counted from 1. None for a picture, or where nothing glows.
std::optional<std::int64_t> hottestSlice(const std::vector<float>& heat, int slices)
{
    const auto hottest = std::ranges::max_element(heat);
    if (slices < 2 || hottest == heat.end() || *hottest == 0)
        return std::nullopt;
    return 1 + (hottest - heat.begin()) * slices / std::ssize(heat);
}

} // namespace

/// All that is slow to work out for one sample.
struct SampleTab::Shown {
    Shown(const TrainedModel& model, const Example& example, const ExplanationRequest& request,
          const Progress& progress)
        : question(questionOf(model)),
          explanation(explain(model, example.batch, request, progress)),
          tile(tileOf({.name = example.name, .plain = example.shown}, model.experiment.data)),
          features(featureTiles(explanation.features))
    {
        explanation.features.values = {};
        tile.captions.push_back({tr("As the network gets it"), &Colours::mutedText});
        if (!explanation.heat.values.empty())
            addGradCam();
        if (!explanation.attention)
            return;
        attention.emplace(*explanation.attention, model.plan, *request.attentionLayer, tile);
        if (!attention->overall.isNull()) {
            tile.pictures.push_back(attention->overall);
            tile.captions.push_back({attention->caption, &Colours::mutedText});
        }
    }

    void addGradCam()
    {
        const QString subject = ResultText::label(question.names[*explanation.subject]);
        const bool isCold = std::ranges::max(explanation.heat.values) == 0;
        tile.pictures.push_back(heatOver(tile.pictures.front(), explanation.heat));
        tile.captions.push_back({(isCold ? tr("Nothing here speaks for “%1”") : tr("Grad-CAM for “%1”")).arg(subject),
                                 &Colours::mutedText});
    }

    Question question;
    Explanation explanation;
    Tile tile;
    std::vector<Tile> features;
    std::optional<AttentionCard::Pictures> attention;
};

SampleTab::SampleTab(QWidget* parent)
    : QWidget(parent),
      m_name(new PlainLabel({}, PlainLabel::Role::Heading)),
      m_stepper(new Stepper(1)),
      m_view(new SampleView),
      m_slice(new SliceSlider),
      m_gradCamChoice(new QWidget),
      m_gradCamLayer(makeLayerChoice("gradCamLayer", tr("The layer at which Grad-CAM is taken"))),
      m_featureLayer(makeLayerChoice("featureLayer", tr("The layer whose feature maps are shown"))),
      m_attentionLayer(makeLayerChoice("attentionLayer", tr("The layer whose attention is shown"))),
      m_subjects(new QStandardItemModel(this)),
      m_subjectTable(makeTable("subjects", tr("Outputs. Grad-CAM explains the selected one"))),
      m_features(new MapCard("features", tr("Feature maps"), m_featureLayer)),
      m_attention(new AttentionCard(m_attentionLayer))
{
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::normal);
    layout->addWidget(makeSampleCard(), 0, 0);
    layout->addWidget(makeSubjectCard(), 0, 1);
    auto* maps = new QHBoxLayout;
    layout->addLayout(maps, 1, 0, 1, 2);
    for (MapCard* card : std::initializer_list<MapCard*>{m_attention, m_features}) {
        card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        maps->addWidget(card, 1);
    }
    layout->setRowStretch(0, 6);
    layout->setRowStretch(1, 5);
    layout->setColumnStretch(0, 1);

    for (QComboBox* choice : {m_gradCamLayer, m_featureLayer, m_attentionLayer})
        connect(choice, &QComboBox::activated, this, &SampleTab::explainSample);
    connect(m_stepper, &Stepper::moved, this, [this] {
        m_subject.reset();
        explainSample();
    });
    connect(m_slice, &SliceSlider::sliceChanged, m_view, &SampleView::setSlice);
    m_attention->follow(m_slice);
    connect(m_subjectTable->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
                if (!index.isValid())
                    return;
                m_subject = index.siblingAtColumn(0).data(subjectRole).toInt();
                explainSample();
            });
    connect(&m_task, &ProgressTask::failed, this, &SampleTab::showNothing);
}

QWidget* SampleTab::makeSampleCard()
{
    m_name->setObjectName("sampleName");
    m_name->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* progress = new ProgressRow;
    progress->follow(&m_task);
    connect(progress, &ProgressRow::cancelled, this, [this] { showNothing(tr("It was cancelled.")); });
    auto* copy = new QAction(icon("copy"), tr("Copy the Prediction"), this);
    connect(copy, &QAction::triggered, this, [this] {
        for (const SampleView::Line& line : m_view->lines()) {
            if (line.heading == tr("Prediction"))
                QGuiApplication::clipboard()->setText(line.caption.text);
        }
    });

    auto* card = new QFrame;
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QHBoxLayout* header = layOutCard(card, m_view);
    header->addStrut(progress->sizeHint().height());
    header->addWidget(m_name, 1);
    header->addWidget(progress);
    header->addWidget(m_slice);
    header->addWidget(m_stepper);
    header->addWidget(buttonFor(copy));
    return card;
}

QWidget* SampleTab::makeSubjectCard()
{
    m_subjects->setColumnCount(2);
    m_subjectTable->setModel(m_subjects);
    m_subjectTable->setHeaderHidden(true);
    m_subjectTable->setToolTip(m_subjectTable->accessibleName());
    m_subjectTable->header()->setStretchLastSection(false);
    m_subjectTable->header()->setSectionResizeMode(0, QHeaderView::Stretch);

    auto* card = new QFrame;
    card->setFixedWidth(narrowestSubjects);
    card->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Ignored);
    QHBoxLayout* header = layOutCard(card, m_subjectTable);
    header->addWidget(new PlainLabel(tr("Outputs"), PlainLabel::Role::Heading));
    header->addStrut(m_gradCamLayer->sizeHint().height());
    auto* footer = new QHBoxLayout(m_gradCamChoice);
    footer->setContentsMargins(spacing::normal, spacing::tight, spacing::tight, spacing::tight);
    footer->addWidget(new PlainLabel(tr("Grad-CAM at"), PlainLabel::Role::Muted));
    footer->addWidget(m_gradCamLayer, 1);
    card->layout()->addWidget(m_gradCamChoice);
    return card;
}

void SampleTab::setModel(std::shared_ptr<const TrainedModel> model)
{
    m_model = std::move(model);
    if (m_model)
        offerLayers();
    explainSample();
}

void SampleTab::setSamples(SampleSource samples, int index)
{
    m_samples = std::move(samples);
    m_subject.reset();
    m_stepper->reset(m_samples.count, index);
    showNothing({});
    explainSample();
}

void SampleTab::showNothing(const QString& why)
{
    m_name->clear();
    m_view->setSample({}, why.isEmpty() ? std::vector<SampleView::Line>()
                                        : std::vector{SampleView::Line{tr("No prediction"), {why}}});
    m_subjects->setRowCount(0);
    m_features->setTiles({}, {});
    m_attention->setTiles({}, {});
}

void SampleTab::offerLayers()
{
    m_attention->offerLayers(m_model->plan);
    QStringList paths;
    for (const PlannedLayer* layer : mappedLayers(m_model->plan))
        paths << QString::fromStdString(layer->path);
    m_featureLayer->setVisible(!paths.isEmpty());
    m_gradCamChoice->setVisible(!paths.isEmpty());
    if (std::exchange(m_layers, paths) == paths)
        return;
    for (QComboBox* choice : {m_featureLayer, m_gradCamLayer}) {
        choice->clear();
        choice->addItems(paths);
    }
    if (const PlannedLayer* usual = usualGradCamLayer(m_model->plan))
        m_gradCamLayer->setCurrentText(QString::fromStdString(usual->path));
    m_gradCamChoice->parentWidget()->setFixedWidth(
        std::clamp(m_gradCamChoice->sizeHint().width() + spacing::section, narrowestSubjects, widestSubjects));
}

void SampleTab::showEvent(QShowEvent*)
{
    if (m_isStale)
        explainSample();
}

void SampleTab::explainSample()
{
    m_isStale = !isVisible();
    if (m_isStale || !m_model || !hasSamples()) {
        m_task.cancel();
        return;
    }
    const ExplanationRequest request{m_featureLayer->currentText().toStdString(),
                                     m_gradCamLayer->currentText().toStdString(), m_subject, m_attention->layer()};
    m_task.start([this, model = m_samples.modelOf ? m_samples.modelOf(m_stepper->first()) : m_model,
                  read = m_samples.read, index = m_stepper->first(), request](const Progress& progress) {
        return [this, shown = Shown(*model, read(index), request, progress)] { display(shown); };
    });
}

void SampleTab::display(const Shown& shown)
{
    const ScoredSample& scoredSample = shown.explanation.scoredSample;
    PredictionText text(shown.question, scoredSample);
    std::vector<SampleView::Line> lines;
    if (scoredSample.hasTruth)
        lines.push_back({tr("Truth"), text.truth});
    lines.push_back({tr("Prediction"), text.prediction});
    lines.back().caption.value.clear();
    if (scoredSample.confidence)
        lines.push_back({tr("Confidence"), {viewOf(shown.question).confidence(*scoredSample.confidence)}});
    if (const auto slice = hottestSlice(shown.explanation.heat.values, shown.tile.slices))
        lines.push_back({tr("Grad-CAM"), {tr("Peaks in slice %1").arg(*slice)}});

    m_name->setText(shown.tile.name.section('/', -2));
    m_name->setToolTip(plainToolTip(shown.tile.name));
    m_slice->setSlices(shown.tile.slices);
    m_view->setSample(shown.tile, std::move(lines));
    listSubjects(shown);

    const Shape& shape = shown.explanation.features.shape;
    QString note = tr("No layer of this model keeps the input's axes, so there are no maps, and no Grad-CAM.");
    if (!shape.empty())
        note = QString::fromStdString(formatShape(shape));
    if (!shape.empty() && !shown.attention) // Beside the attention there is no room for more.
        note = tr("%1, each from its lowest value (dark) to its highest (bright)").arg(note);
    m_features->setTiles(shown.features, note);
    if (shown.attention)
        m_attention->setPictures(*shown.attention);
}

void SampleTab::listSubjects(const Shown& shown)
{
    const QSignalBlocker quiet(m_subjectTable->selectionModel());
    const ScoredSample& scoredSample = shown.explanation.scoredSample;
    m_subjects->setRowCount(0);
    const TaskView& taskView = viewOf(shown.question);
    std::vector<int> subjects = taskView.subjects(scoredSample);
    subjects.resize(std::min(subjects.size(), mostSubjects));
    for (const int subject : subjects) {
        auto* name = new QStandardItem(ResultText::label(shown.question.names[subject]));
        name->setData(subject, subjectRole);
        auto* value = new QStandardItem(taskView.subjectValue(scoredSample, subject));
        value->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        value->setFont(Theme::numberFont());
        m_subjects->appendRow({name, value});
        if (subject == shown.explanation.subject)
            m_subjectTable->setCurrentIndex(name->index());
    }
    m_subjectTable->scrollTo(m_subjectTable->currentIndex());
}

} // namespace strata
