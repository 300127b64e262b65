#include "monitor/RateTestPanel.h"

#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/TableCard.h"
#include "common/Theme.h"
#include "monitor/RateChart.h"
#include "session/ProgressRow.h"
#include "session/ProgressTask.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QToolButton>

#include <mutex>

namespace strata {

struct RateTestPanel::Parts {
    /// The curve so far, as the test's thread leaves it for the window's.
    class Handover {
    public:
        void put(const RateCurve& curve)
        {
            const std::lock_guard lock(m_mutex);
            m_curve = curve;
        }

        RateCurve latest() const
        {
            const std::lock_guard lock(m_mutex);
            return m_curve;
        }

    private:
        mutable std::mutex m_mutex;
        RateCurve m_curve;
    };

    /// Also after a cancel: the part of the curve that there is may be enough.
    void conclude() const
    {
        const RateCurve curve = handover->latest();
        chart->setPoints(curve.points);
        chart->mark(curve.suggestion);
        if (curve.suggestion) {
            advice->setText(tr("At %1 the loss falls quickly and is still far from exploding. Click the chart for "
                               "another rate.")
                                .arg(formatMeasure(*curve.suggestion)));
        } else {
            advice->setText(curve.points.empty()
                                ? tr("No rate was tried.")
                                : tr("No rate made the loss fall clearly. Try a larger batch, check the "
                                     "data's labels and scaling, or click the chart to choose a rate."));
        }
    }

    void offerMarked() const
    {
        const std::optional<double> rate = chart->marked();
        use->setEnabled(rate.has_value());
        use->setText(rate ? tr("Use %1").arg(formatMeasure(*rate)) : tr("Use this rate"));
    }

    ProgressTask task;
    std::shared_ptr<Handover> handover = std::make_shared<Handover>();
    Notice* failure = new Notice;
    RateChart* chart = new RateChart;
    PlainLabel* advice = new PlainLabel({}, PlainLabel::Role::Muted);
    QPushButton* use = new QPushButton;
};

RateTestPanel::RateTestPanel(QWidget* parent) : QWidget(parent), m_parts(std::make_unique<Parts>())
{
    Parts& parts = *m_parts;
    auto* card = new QFrame;
    QHBoxLayout* header = layOutCard(card, parts.chart);
    header->addWidget(new PlainLabel(tr("Loss against learning rate"), PlainLabel::Role::Heading), 1);
    header->addWidget(exportButton(parts.chart, parts.chart));

    auto* progress = new ProgressRow;
    progress->follow(&parts.task);
    parts.advice->setWordWrap(true);
    parts.use->setObjectName("useRate");
    parts.use->setProperty("role", "primary");
    parts.offerMarked();
    auto* footer = new QHBoxLayout;
    footer->addWidget(parts.advice, 1);
    footer->addWidget(parts.use);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::normal);
    layout->addWidget(parts.failure);
    layout->addWidget(card, 1);
    layout->addWidget(progress);
    layout->addLayout(footer);

    connect(&parts.task, &ProgressTask::progressed, this,
            [&parts] { parts.chart->setPoints(parts.handover->latest().points); });
    connect(&parts.task, &ProgressTask::runningChanged, this, [&parts](bool running) {
        if (!running)
            parts.conclude();
    });
    connect(&parts.task, &ProgressTask::failed, this,
            [&parts](const QString& message) { parts.failure->showMessage(Notice::Kind::Error, message); });
    connect(parts.chart, &RateChart::markChanged, this, [&parts] { parts.offerMarked(); });
    connect(parts.use, &QPushButton::clicked, this, [this] { emit rateChosen(*m_parts->chart->marked()); });
}

RateTestPanel::~RateTestPanel() = default;

void RateTestPanel::start(const RunRequest& request)
{
    Parts& parts = *m_parts;
    parts.handover = std::make_shared<Parts::Handover>();
    parts.failure->clear();
    parts.chart->setPoints({});
    parts.chart->mark({});
    parts.advice->setText(tr("Training briefly, at a rate that rises with every step. Nothing is saved."));
    parts.task.start([request, handover = parts.handover](const Progress& progress) -> ProgressTask::Delivery {
        testRates(request, {}, progress, [&](const RateCurve& curve) { handover->put(curve); });
        return [] {};
    });
}

void RateTestPanel::cancel()
{
    m_parts->task.cancel();
}

} // namespace strata
