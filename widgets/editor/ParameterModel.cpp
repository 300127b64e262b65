#include "editor/ParameterModel.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "network/Parameters.h"

#include <algorithm>
#include <set>

namespace strata {

namespace {

bool isNumeric(int column)
{
    return column == ParameterModel::Dimensions || column == ParameterModel::Count || column >= ParameterModel::Mean;
}

QVariant alignmentOf(int column)
{
    return static_cast<int>((isNumeric(column) ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

QString kindName(TensorKind kind)
{
    switch (kind) {
    case TensorKind::Trainable: return ParameterModel::tr("trainable");
    case TensorKind::Frozen: return ParameterModel::tr("frozen");
    case TensorKind::Statistic: break;
    }
    return ParameterModel::tr("running statistic");
}

} // namespace

void ParameterModel::setPlan(const Plan& plan, const WeightMatch* start, const std::map<std::string, Shape>& stored)
{
    std::vector<Row> rows;
    rows.reserve(plan.tensors.size());
    for (const PlannedTensor& tensor : plan.tensors)
        rows.push_back({.name = tensor.name, .shape = tensor.shape, .kind = tensor.kind, .owner = tensor.owner});
    if (start) {
        const std::set<std::string> loaded(start->loaded.begin(), start->loaded.end());
        for (Row& row : rows) {
            const auto misfit = std::ranges::find(start->misfits, row.name, &WeightMatch::Misfit::name);
            row.misfit = misfit != start->misfits.end();
            row.start = loaded.contains(row.name) ? tr("loaded") : tr("fresh");
            if (row.misfit)
                row.start = tr("fresh: stored as %1").arg(QString::fromStdString(formatShape(misfit->stored)));
        }
        for (const std::string& name : start->unused)
            rows.push_back({.name = name, .shape = stored.at(name), .start = tr("unused")});
    }

    // While the tensors keep their names, the view keeps its selection and its place.
    if (!rows.empty() && std::ranges::equal(rows, m_rows, {}, &Row::name, &Row::name)) {
        m_rows = std::move(rows);
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
        return;
    }
    beginResetModel();
    m_rows = std::move(rows);
    endResetModel();
}

void ParameterModel::setStatistics(const std::vector<TensorStatistics>& statistics)
{
    m_statistics.clear();
    for (const TensorStatistics& one : statistics)
        m_statistics[one.name] = one;
    if (!m_rows.empty())
        emit dataChanged(index(0, Mean), index(rowCount() - 1, GradientNorm));
}

int ParameterModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int ParameterModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

std::optional<double> ParameterModel::statistic(const Row& row, int column) const
{
    const auto found = m_statistics.find(row.name);
    if (found == m_statistics.end() || !row.owner)
        return std::nullopt;
    if (column == GradientNorm)
        return found->second.gradientNorm;
    return column == Mean ? found->second.mean : found->second.deviation;
}

QVariant ParameterModel::value(const Row& row, int column) const
{
    switch (column) {
    case Name: return QString::fromStdString(row.name);
    case Dimensions: return QString::fromStdString(formatShape(row.shape));
    case Count: return static_cast<qlonglong>(elementCount(row.shape));
    case Kind: return row.kind ? kindName(*row.kind) : QString();
    case Start: return row.start;
    default: break;
    }
    const auto number = statistic(row, column);
    return number ? QVariant(*number) : QVariant();
}

QVariant ParameterModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Row& row = m_rows[index.row()];
    const int column = index.column();
    switch (role) {
    case valueRole: return value(row, column);
    case Qt::DisplayRole: {
        const QVariant shown = value(row, column);
        if (column == Count)
            return QString::fromStdString(formatCount(shown.toLongLong()));
        return column >= Mean && shown.isValid() ? QString::number(shown.toDouble(), 'e', 2) : shown.toString();
    }
    case Qt::ToolTipRole: return plainToolTip(value(row, column).toString());
    case Qt::TextAlignmentRole: return alignmentOf(column);
    case Qt::FontRole: return isNumeric(column) ? Theme::numberFont() : QVariant();
    case Qt::ForegroundRole:
        if (column == Start && row.misfit)
            return Theme::colours().warning;
        return !row.owner || (column == Kind && row.kind != TensorKind::Trainable) ? Theme::colours().mutedText
                                                                                   : QVariant();
    default: return {};
    }
}

QVariant ParameterModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || (role != Qt::DisplayRole && role != Qt::TextAlignmentRole))
        return {};
    const QStringList titles{tr("Tensor"), tr("Shape"), tr("Count"),     tr("Kind"),
                             tr("Start"),  tr("Mean"),  tr("Deviation"), tr("Gradient norm")};
    return role == Qt::DisplayRole ? titles.value(section) : alignmentOf(section);
}

} // namespace strata
