#include "inspect/InspectHeader.h"

#include "common/Choice.h"
#include "common/Controls.h"
#include "inspect/CheckpointScorer.h"
#include "results/ResultText.h"
#include "session/ProgressRow.h"
#include "session/RunText.h"

#include <QComboBox>
#include <QGridLayout>

#include <algorithm>
#include <set>

namespace strata {
namespace {

constexpr int longestName = 270;
constexpr int cardHeight = 70;

} // namespace

InspectHeader::InspectHeader(CheckpointScorer* scorer, QWidget* parent)
    : QFrame(parent),
      m_scorer(scorer),
      m_name(new PlainLabel({}, PlainLabel::Role::Title)),
      m_checkpoint(makeChoice("checkpoint", tr("Checkpoint"))),
      m_weights(makeChoice("weights", tr("Weights"))),
      m_split(makeChoice("split", tr("Split"))),
      m_figures(new QWidget)
{
    setProperty("role", "card");
    setFixedHeight(cardHeight);
    m_name->setMinimumWidth(1);
    m_weights->addItems({tr("As trained"), tr("Averaged")});
    m_figures->setObjectName("figures");
    auto* figures = new QGridLayout(m_figures);
    figures->setContentsMargins({});
    figures->setHorizontalSpacing(spacing::section);
    figures->setVerticalSpacing(0);
    auto* progress = new ProgressRow;
    progress->follow(scorer->task());

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    layout->setSpacing(spacing::normal);
    layout->addWidget(m_name);
    layout->addSpacing(spacing::tight);
    for (QComboBox* choice : {m_checkpoint, m_weights, m_split})
        layout->addWidget(choice);
    layout->addStretch(1);
    layout->addWidget(progress);
    layout->addWidget(m_figures);

    connect(m_checkpoint, &QComboBox::activated, this, [this] {
        const QVariant step = m_checkpoint->currentData();
        step.isValid() ? m_scorer->chooseStep(step.toLongLong()) : m_scorer->chooseFolds();
    });
    connect(m_weights, &QComboBox::activated, this,
            [this](int index) { m_scorer->chooseWeights(index == 0 ? WeightKind::Raw : WeightKind::Average); });
    connect(m_split, &QComboBox::activated, this,
            [this] { m_scorer->chooseSplit(static_cast<Split>(m_split->currentData().toInt())); });
    connect(scorer, &CheckpointScorer::changed, this, [this] {
        showCheckpoints();
        showSplits();
        showFigures();
    });
}

void InspectHeader::setRunName(const QString& name)
{
    m_name->ensurePolished();
    m_name->setText(m_name->fontMetrics().elidedText(name, Qt::ElideMiddle, longestName));
    m_name->setToolTip(plainToolTip(name));
}

void InspectHeader::showCheckpoints()
{
    const CheckpointScorer::CheckpointList checkpoints =
        m_scorer->checkpoints().value_or(CheckpointScorer::CheckpointList());
    // A run that is training may have dropped the checkpoint on show.
    std::set<std::int64_t, std::greater<>> steps(checkpoints.steps.begin(), checkpoints.steps.end());
    if (m_scorer->step())
        steps.insert(*m_scorer->step());

    m_checkpoint->clear();
    if (!checkpoints.folds.empty())
        m_checkpoint->addItem(tr("All %1 folds, held out").arg(checkpoints.folds.size()));
    for (const std::int64_t step : steps) {
        const QString text = step == checkpoints.best ? tr("Best, step %1")
                             : step == *steps.begin() ? tr("Last, step %1")
                                                      : tr("Step %1");
        m_checkpoint->addItem(text.arg(RunText::count(step)), qlonglong{step});
        if (step == m_scorer->step() && !m_scorer->isPooled())
            m_checkpoint->setCurrentIndex(m_checkpoint->count() - 1);
    }
    m_weights->setCurrentIndex(m_scorer->weights() == WeightKind::Raw ? 0 : 1);
    m_weights->setVisible(checkpoints.hasAverage && !m_scorer->isPooled());
}

void InspectHeader::showSplits()
{
    const std::optional<Dataset>& dataset = m_scorer->dataset();
    m_split->clear();
    m_split->setVisible(dataset && !m_scorer->isPooled());
    for (const Split split : allSplits) {
        if (dataset && !dataset->split(split).empty())
            m_split->addItem(tr("%1, %2").arg(ResultText::split(split), RunText::count(dataset->split(split).size())),
                             static_cast<int>(split));
    }
    m_split->setCurrentIndex(m_split->findData(static_cast<int>(m_scorer->split())));
}

void InspectHeader::showFigures()
{
    qDeleteAll(m_figures->findChildren<QLabel*>());
    m_figures->setVisible(m_scorer->scored() != nullptr);
    if (!m_scorer->scored())
        return;
    auto* grid = static_cast<QGridLayout*>(m_figures->layout());
    const ErrorAnalysis& analysis = m_scorer->scored()->analysis;
    const auto baselines = ResultText::figures(analysis.baseline.metrics);
    for (int column = 0; const auto& [name, value] : ResultText::figures(analysis.metrics)) {
        grid->addWidget(new PlainLabel(name, PlainLabel::Role::Muted), 0, column);
        grid->addWidget(new PlainLabel(value, PlainLabel::Role::Heading), 1, column);
        const auto baseline = std::ranges::find(baselines, name, &std::pair<QString, QString>::first);
        if (baseline != baselines.end()) {
            const QString text = column == 0 ? tr("baseline %1").arg(baseline->second) : baseline->second;
            grid->addWidget(new PlainLabel(text, PlainLabel::Role::Muted), 2, column);
        }
        ++column;
    }
    m_figures->setToolTip(plainToolTip(ResultText::baseline(analysis.baseline)));
}

} // namespace strata
