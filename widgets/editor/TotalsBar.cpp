#include "editor/TotalsBar.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "network/MemoryEstimate.h"
#include "session/Document.h"

#include <QGridLayout>

namespace strata {

TotalsBar::TotalsBar(const Document* document, QWidget* parent) : QWidget(parent), m_document(document)
{
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(spacing::wide + 2, spacing::normal, spacing::wide, 0);
    layout->setHorizontalSpacing(spacing::section + spacing::normal);
    layout->setVerticalSpacing(0);
    const std::array names{"parameters", "macs", "memory"};
    for (int column = 0; column < std::ssize(m_figures); ++column) {
        m_figures[column] = {new PlainLabel({}, PlainLabel::Role::Title), new PlainLabel({}, PlainLabel::Role::Muted)};
        m_figures[column].value->setObjectName(names[column]);
        m_figures[column].caption->setMinimumWidth(1);
        layout->addWidget(m_figures[column].value, 0, column);
        layout->addWidget(m_figures[column].caption, 1, column);
    }
    layout->setColumnStretch(static_cast<int>(m_figures.size()), 1);
    connect(document, &Document::changed, this, &TotalsBar::refresh);
    refresh();
}

QString TotalsBar::summary() const
{
    QStringList parts;
    for (const Figure& figure : m_figures)
        parts << figure.value->text() + ' ' + figure.caption->text();
    return parts.join(" · ");
}

void TotalsBar::refresh()
{
    const Plan& plan = m_document->plan();
    const Totals& totals = plan.totals;
    const Training& training = m_document->experiment().training;
    const auto count = [](std::int64_t value) { return QString::fromStdString(formatCount(value)); };
    const auto show = [&](const Figure& figure, const std::string& value, const QString& caption, const QString& help) {
        // A problem hides the layers after it, so the sums are only lower bounds.
        figure.value->setText((plan.problems.empty() ? "" : "≥ ") + QString::fromStdString(value));
        figure.value->setAccessibleDescription(caption);
        figure.caption->setText(caption);
        figure.value->setToolTip(help);
        figure.caption->setToolTip(help);
    };
    show(m_figures[0], formatCount(totals.parameters()),
         totals.trainable != totals.parameters() ? tr("parameters, %1 trainable").arg(count(totals.trainable))
                                                 : tr("parameters"),
         tr("%1 trainable, %2 frozen, and %3 running statistics, which PyTorch does not count.")
             .arg(count(totals.trainable), count(totals.frozen), count(totals.statistics)));
    show(m_figures[1], formatCompact(totals.macs), tr("MACs a sample"),
         tr("%1 multiply-accumulates in convolutions, dense and recurrent layers.").arg(count(totals.macs)));
    show(m_figures[2], formatBytes(trainingMemory(training, plan)),
         tr("to train, batch %1").arg(count(training.batchSize())),
         tr("An estimate for the weights, their gradients, the optimizer and one batch's activations."));
}

} // namespace strata
