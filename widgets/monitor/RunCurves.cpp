#include "monitor/RunCurves.h"

#include "charts/ChartCard.h"
#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/Theme.h"
#include "monitor/MessageList.h"
#include "monitor/RunCharts.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSlider>

#include <array>

namespace strata {
namespace {

/// Roughly how many steps the smoothed curve averages over, for each stop of the slider.
constexpr std::array smoothingSpans{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000};
constexpr int initialSmoothing = 3;
/// In less, as under a finding on a small screen, two rows of charts cannot be read.
constexpr int heightForTwoRows = 380;

} // namespace

RunCurves::RunCurves(QWidget* parent)
    : QWidget(parent), m_charts(new RunCharts(this)), m_messages(new MessageList(this)), m_lower(new QWidget(this))
{
    connect(m_messages, &MessageList::chosen, this, [this](int row) {
        if (m_run->messages[row].isFinding() && !isWithdrawn(m_run->messages[row], m_run->messages))
            emit findingChosen(m_run->messages[row]);
    });

    auto* upper = new QHBoxLayout;
    upper->addWidget(m_charts->lossCard(), 1);
    upper->addWidget(m_charts->measureCard(), 1);
    auto* lower = new QHBoxLayout(m_lower);
    lower->setContentsMargins({});
    lower->setSpacing(spacing::normal);
    lower->addWidget(m_charts->rateCard(), 1);
    lower->addWidget(m_messages, 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::normal);
    layout->addLayout(upper, 3);
    layout->addWidget(m_lower, 2);
    layout->addLayout(createControls());
}

void RunCurves::resizeEvent(QResizeEvent*)
{
    m_lower->setVisible(height() >= heightForTwoRows);
}

QHBoxLayout* RunCurves::createControls()
{
    auto* across = new QComboBox;
    across->setObjectName("across");
    across->setAccessibleName(tr("Draw against"));
    across->addItems({tr("Epoch"), tr("Step"), tr("Time")});
    connect(across, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_charts->setAcross(static_cast<RunCharts::Across>(index)); });

    auto* span = new PlainLabel({}, PlainLabel::Role::Muted);
    auto* smoothing = new QSlider(Qt::Horizontal);
    smoothing->setAccessibleName(tr("Smoothing"));
    smoothing->setRange(0, smoothingSpans.size() - 1);
    smoothing->setPageStep(1);
    smoothing->setFixedWidth(120);
    connect(smoothing, &QSlider::valueChanged, this, [this, span](int stop) {
        m_charts->setSmoothing(1 - 1.0 / smoothingSpans[stop]);
        span->setText(stop == 0 ? tr("off") : tr("over %1 steps").arg(formatMeasure(smoothingSpans[stop])));
    });
    smoothing->setValue(initialSmoothing);

    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(spacing::tight, 0, 0, 0);
    controls->setSpacing(spacing::normal);
    controls->addWidget(new PlainLabel(tr("Smoothing")));
    controls->addWidget(smoothing);
    controls->addWidget(span, 1);
    controls->addWidget(new PlainLabel(tr("Draw against")));
    controls->addWidget(across);
    return controls;
}

void RunCurves::setRun(std::shared_ptr<const RunData> run)
{
    m_run = std::move(run);
    m_messages->clear();
    m_charts->setRun(m_run);
    catchUp();
}

void RunCurves::extendLines()
{
    m_charts->extendLines();
}

void RunCurves::catchUp()
{
    if (!m_run)
        return;
    m_charts->catchUp();
    m_messages->catchUp(m_run->messages);
    m_messages->setVisible(!m_run->messages.empty());
}

} // namespace strata
