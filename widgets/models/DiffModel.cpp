#include "models/DiffModel.h"

#include "common/Controls.h"
#include "common/TableCopy.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "diff/Wording.h"

namespace strata {
namespace {

using Change = DiffRow::Change;

bool isNumber(int column)
{
    return column >= DiffModel::CountA && column <= DiffModel::Difference;
}

int alignmentOf(int column)
{
    return (isNumber(column) ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter;
}

std::int64_t numberIn(const DiffRow& row, int column)
{
    if (column == DiffModel::Difference)
        return row.difference();
    return column == DiffModel::CountA ? row.a.parameters : row.b.parameters;
}

std::string shapesOf(const DiffRow& row)
{
    if (row.a.shape.empty() || row.b.shape.empty() || row.a.shape == row.b.shape)
        return formatShape(row.a.shape.empty() ? row.b.shape : row.a.shape);
    return formatShape(row.a.shape) + " → " + formatShape(row.b.shape);
}

std::string textIn(const DiffRow& row, int column)
{
    switch (column) {
    case DiffModel::LayerA: return row.a.path;
    case DiffModel::LayerB: return row.b.path;
    case DiffModel::Weights: return shapesOf(row);
    case DiffModel::CountA: return row.a.path.empty() ? "" : formatCount(row.a.parameters);
    case DiffModel::CountB: return row.b.path.empty() ? "" : formatCount(row.b.parameters);
    case DiffModel::Difference: return formatDifference(row.difference());
    default: return row.reason;
    }
}

/// A count is explained by its arithmetic. Other cells give their whole text, which the column may cut.
std::string hintIn(const DiffRow& row, int column)
{
    if (column == DiffModel::CountA || column == DiffModel::CountB)
        return (column == DiffModel::CountA ? row.a : row.b).arithmetic;
    return isNumber(column) ? "" : textIn(row, column);
}

QVariant tintOf(const DiffRow& row)
{
    const Colours& colours = Theme::colours();
    constexpr double share = 0.1;
    switch (row.change) {
    case Change::Added: return blend(colours.success, colours.surface, share);
    case Change::Removed: return blend(colours.error, colours.surface, share);
    case Change::NotWeights: return blend(colours.warning, colours.surface, share);
    default: return {};
    }
}

} // namespace

void DiffModel::setDiff(const Diff& diff, bool unchanged)
{
    const auto sumRow = [](const QString& title, Change change, std::int64_t a, std::int64_t b) {
        return DiffRow{
            change, {.path = title.toStdString(), .parameters = a}, {.path = title.toStdString(), .parameters = b}};
    };
    beginResetModel();
    m_rows.clear();
    std::int64_t rest = 0;
    for (const DiffRow& row : diff.rows) {
        if (unchanged || row.change != Change::Same)
            m_rows.push_back(row);
        else
            rest += row.a.parameters;
    }
    if (rest > 0)
        m_rows.push_back(sumRow(tr("Unchanged layers"), Change::Same, rest, rest));
    if (!diff.rows.empty())
        m_rows.push_back(sumRow(tr("Total"), Change::Changed, diff.totalA, diff.totalB));
    endResetModel();
}

int DiffModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int DiffModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant DiffModel::data(const QModelIndex& index, int role) const
{
    const DiffRow& shown = m_rows[index.row()];
    const int column = index.column();
    switch (role) {
    case Qt::DisplayRole: return QString::fromStdString(textIn(shown, column));
    case Qt::ToolTipRole: {
        const std::string text = hintIn(shown, column);
        return text.empty() ? QVariant() : plainToolTip(QString::fromStdString(text));
    }
    case exactValueRole: return isNumber(column) ? QVariant::fromValue<qlonglong>(numberIn(shown, column)) : QVariant();
    case Qt::TextAlignmentRole: return alignmentOf(column);
    case Qt::BackgroundRole: return tintOf(shown);
    case Qt::ForegroundRole: return shown.change == Change::Same ? Theme::colours().mutedText : Theme::colours().text;
    case Qt::FontRole: {
        QFont font = isNumber(column) ? Theme::numberFont() : QFont();
        if (index.row() == rowCount() - 1 || (column == Difference && shown.difference() != 0))
            font.setWeight(QFont::DemiBold);
        return font;
    }
    default: return {};
    }
}

QVariant DiffModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    const QStringList titles = {tr("Layer in A"), tr("Layer in B"), tr("Shape"), tr("A"),
                                tr("B"),          tr("B − A"),      tr("Why")};
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(section);
    return role == Qt::DisplayRole ? titles[section] : QVariant();
}

} // namespace strata
