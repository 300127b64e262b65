#include "charts/ChartCard.h"

#include "charts/LineChart.h"
#include "common/Icons.h"

#include <QBoxLayout>
#include <QToolButton>

namespace strata {

ChartCard::ChartCard(QWidget* heading, QWidget* parent) : QFrame(parent), m_chart(new LineChart)
{
    setProperty("role", "card");

    auto* logarithmic = new QToolButton;
    logarithmic->setText(tr("Log"));
    logarithmic->setCheckable(true);
    logarithmic->setAccessibleName(tr("Logarithmic axis"));
    logarithmic->setToolTip(tr("Logarithmic axis"));
    connect(logarithmic, &QToolButton::toggled, m_chart, &LineChart::setLogarithmic);

    auto* reset = new QToolButton;
    reset->setIcon(icon("fit"));
    reset->setEnabled(false);
    reset->setAccessibleName(tr("Show everything"));
    reset->setToolTip(tr("Show everything (double-click).\nThe wheel zooms, with Ctrl upwards, and dragging pans."));
    connect(reset, &QToolButton::clicked, m_chart, &LineChart::resetView);
    connect(m_chart, &LineChart::zoomedChanged, reset, &QToolButton::setEnabled);

    auto* header = new QHBoxLayout;
    header->setContentsMargins(spacing::normal, 0, 0, 0);
    header->setSpacing(2);
    header->addWidget(heading);
    header->addStretch();
    header->addWidget(logarithmic);
    header->addWidget(reset);
    header->addWidget(exportButton(m_chart, m_chart));

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::tight, spacing::tight, spacing::tight, spacing::tight);
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(m_chart, 1);
}

} // namespace strata
