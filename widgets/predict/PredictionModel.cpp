#include "predict/PredictionModel.h"

#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/TableCopy.h"
#include "common/Theme.h"

#include <algorithm>

namespace strata {
namespace {

bool comesBefore(const Answer& one, const Answer& other, PredictionModel::Order order)
{
    switch (order) {
    case PredictionModel::Order::LeastCertain: return one.confidence < other.confidence;
    case PredictionModel::Order::MostCertain: return one.confidence > other.confidence;
    case PredictionModel::Order::ByPrediction:
        return std::tie(one.label, one.numbers, other.confidence) <
               std::tie(other.label, other.numbers, one.confidence);
    case PredictionModel::Order::AsListed: break;
    }
    return false;
}

} // namespace

void PredictionModel::list(std::shared_ptr<const Predictions> predictions, const Choice& choice)
{
    beginResetModel();
    m_predictions = std::move(predictions);
    m_listed.clear();
    m_columns.clear();
    if (m_predictions && !m_predictions->answers.empty()) {
        const std::vector<Answer>& answers = m_predictions->answers;
        for (int at = 0; at < std::ssize(answers); ++at) {
            const double confidence = std::clamp(answers[at].confidence.value_or(choice.least), 0.0, 1.0);
            if ((choice.label.empty() || answers[at].label == choice.label) && confidence >= choice.least &&
                confidence <= choice.most)
                m_listed.push_back(at);
        }
        std::ranges::stable_sort(
            m_listed, [&](int one, int other) { return comesBefore(answers[one], answers[other], choice.order); });
        makeColumns();
    }
    endResetModel();
}

void PredictionModel::makeColumns()
{
    const Predictions* all = m_predictions.get();
    const Answer& first = all->answers.front();
    m_columns.push_back(
        {tr("Input"), [all](int at) { return QString::fromStdString(all->answers[at].input).section('/', -1); }});
    for (const RowId& id : first.ids) {
        m_columns.push_back({QString::fromStdString(id.column), [all, column = id.column](int at) {
                                 const std::vector<RowId>& ids = all->answers[at].ids;
                                 const auto found = std::ranges::find(ids, column, &RowId::column);
                                 return found == ids.end() ? QString() : QString::fromStdString(found->text);
                             }});
    }
    if (first.numbers.empty())
        m_columns.push_back({tr("Prediction"), [all](int at) { return all->textOf(at); }});
    for (std::size_t output = 0; output < first.numbers.size(); ++output) {
        m_columns.push_back({tr("Predicted %1").arg(QString::fromStdString(all->question.names.at(output))),
                             [all, output](int at) { return formatMeasure(all->answers[at].numbers[output]); },
                             [all, output](int at) { return all->answers[at].numbers[output]; }});
    }
    if (first.confidence)
        m_columns.push_back({tr("Confidence"),
                             [all](int at) { return formatPercent(all->answers[at].confidence.value_or(0), 1); },
                             [all](int at) { return all->answers[at].confidence.value_or(0); }});
    if (all->hasPictures())
        m_columns.push_back({tr("For training"), [this, all](int at) { return m_badges(all->tileOf(at)); }});
}

int PredictionModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_listed.size());
}

int PredictionModel::columnCount(const QModelIndex&) const
{
    return static_cast<int>(m_columns.size());
}

QVariant PredictionModel::data(const QModelIndex& index, int role) const
{
    const int answer = m_listed[index.row()];
    const Column& column = m_columns[index.column()];
    switch (role) {
    case Qt::DisplayRole: return column.text(answer);
    case Qt::ToolTipRole: return plainToolTip(QString::fromStdString(m_predictions->answers[answer].input));
    case exactValueRole: return column.number ? column.number(answer) : QVariant();
    case Qt::FontRole: return column.number ? Theme::numberFont() : QVariant();
    case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
    default: return {};
    }
}

QVariant PredictionModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section >= columnCount())
        return {};
    if (role == Qt::TextAlignmentRole)
        return QVariant::fromValue((m_columns[section].number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    return role == Qt::DisplayRole ? m_columns[section].title : QVariant();
}

} // namespace strata
