#include "models/ComparedModels.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/TableCopy.h"
#include "core/Error.h"
#include "core/Text.h"
#include "session/Document.h"

#include <algorithm>

namespace strata {
namespace {

std::optional<std::int64_t> listedAmount(const Listing& listing, int column)
{
    const auto extras = [&](ListedExtra::Kind kind) {
        std::int64_t values = 0;
        for (const ListedExtra& extra : listing.extras)
            values += extra.kind == kind ? extra.values : 0;
        return values;
    };
    std::int64_t amount = 0;
    switch (column) {
    case ComparedModels::Tensors: amount = listing.tensors; break;
    case ComparedModels::Parameters: amount = breakDown(listing).amount; break;
    case ComparedModels::Optimizer: amount = extras(ListedExtra::Kind::OptimizerState); break;
    case ComparedModels::Average: amount = extras(ListedExtra::Kind::WeightAverage); break;
    default: break;
    }
    return amount > 0 ? std::optional(amount) : std::nullopt;
}

QString textOf(std::int64_t amount, int column)
{
    if (column == ComparedModels::Activations || column == ComparedModels::FileSize)
        return QString::fromStdString(formatBytes(amount));
    return QString::fromStdString(column == ComparedModels::Macs ? formatCompact(amount) : formatCount(amount));
}

} // namespace

QString ComparedModel::problem() const
{
    try {
        if (plan)
            plan->requireSound();
    } catch (const InputError& error) {
        return QString::fromUtf8(error.what());
    }
    return {};
}

Part ComparedModel::breakDown(Measure measure, Convention convention) const
{
    if (listing)
        return measure == Measure::Parameters ? strata::breakDown(*listing) : Part();
    return plan->problems.empty() ? strata::breakDown(*plan, measure, convention) : Part();
}

ComparedModels::ComparedModels(Document* document, QObject* parent) : QAbstractTableModel(parent), m_document(document)
{
    addDocument();
    connect(document, &Document::changed, this, &ComparedModels::followDocument);
    connect(document, &Document::fileStateChanged, this, &ComparedModels::followDocument);
}

void ComparedModels::setConvention(Convention convention)
{
    m_convention = convention;
    if (!m_models.empty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    emit changed();
}

void ComparedModels::add(const QString& name, const Experiment& experiment)
{
    append({name, std::make_shared<const Plan>(analyse(experiment.model)), experiment.training});
}

void ComparedModels::add(Listing listing)
{
    const QString name = QString::fromStdString(listing.format);
    append({.name = name, .listing = std::make_shared<const Listing>(std::move(listing))});
}

void ComparedModels::addDocument()
{
    if (!hasDocument())
        append(documentsModel());
}

bool ComparedModels::hasDocument() const
{
    return std::ranges::any_of(m_models, &ComparedModel::live);
}

void ComparedModels::remove(int row)
{
    beginRemoveRows({}, row, row);
    m_models.erase(m_models.begin() + row);
    endRemoveRows();
    emit changed();
}

ComparedModel ComparedModels::documentsModel() const
{
    return {.name = tr("%1 (editing)").arg(m_document->title()),
            .plan = std::make_shared<const Plan>(m_document->plan()),
            .training = m_document->experiment().training,
            .live = true};
}

void ComparedModels::followDocument()
{
    const auto model = std::ranges::find_if(m_models, &ComparedModel::live);
    if (model == m_models.end())
        return;
    *model = documentsModel();
    const auto row = static_cast<int>(model - m_models.begin());
    emit dataChanged(index(row, 0), index(row, ColumnCount - 1));
    emit changed();
}

void ComparedModels::append(ComparedModel model)
{
    const QString stem = model.name;
    for (int number = 2; std::ranges::count(m_models, model.name, &ComparedModel::name) > 0; ++number)
        model.name = QString("%1 (%2)").arg(stem, QString::number(number));
    beginInsertRows({}, rowCount(), rowCount());
    m_models.push_back(std::move(model));
    endInsertRows();
    emit changed();
}

int ComparedModels::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_models.size());
}

int ComparedModels::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

std::optional<std::int64_t> ComparedModels::amount(const ComparedModel& model, int column) const
{
    if (model.listing)
        return listedAmount(*model.listing, column);
    const Plan& plan = *model.plan;
    if (!plan.problems.empty())
        return std::nullopt;
    switch (column) {
    case Tensors: return countParameters(plan, m_convention).tensors;
    case Parameters: return totalOf(plan, Measure::Parameters, m_convention);
    case Macs: return totalOf(plan, Measure::Macs, m_convention);
    case Activations: return totalOf(plan, Measure::ActivationMemory, m_convention);
    case FileSize: return totalOf(plan, Measure::FileSize, m_convention);
    case Optimizer: return trainingState(plan, model.training, m_convention).optimizer;
    default: return trainingState(plan, model.training, m_convention).average;
    }
}

QVariant ComparedModels::data(const QModelIndex& index, int role) const
{
    const ComparedModel& model = m_models[index.row()];
    if (index.column() == Name) {
        if (role == Qt::DisplayRole)
            return model.name;
        if (role == Qt::ToolTipRole)
            return plainToolTip((model.name + '\n' + model.problem()).trimmed());
        if (role != Qt::DecorationRole)
            return {};
        if (!model.problem().isEmpty())
            return icon("warning", &Colours::warning);
        return icon(model.listing ? "paste" : "model", model.live ? &Colours::accent : &Colours::mutedText);
    }
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::FontRole)
        return Theme::numberFont();
    if (role != Qt::DisplayRole && role != exactValueRole)
        return {};
    const std::optional<std::int64_t> value = amount(model, index.column());
    if (!value)
        return {};
    return role == exactValueRole ? QVariant::fromValue<qlonglong>(*value) : textOf(*value, index.column());
}

QVariant ComparedModels::headerData(int section, Qt::Orientation orientation, int role) const
{
    const std::array<std::pair<QString, QString>, ColumnCount> columns = {{
        {tr("Model"), {}},
        {tr("Tensors"), tr("The tensors that hold the parameters")},
        {tr("Parameters"), tr("Without optimizer state and weight averages")},
        {tr("MACs"), tr("Multiply-accumulates for one sample")},
        {tr("Activations"), tr("What one sample keeps for the backward pass")},
        {tr("File size"), tr("The exported tensors, at four bytes a value")},
        {tr("Optimizer state"), tr("Values that the optimizer keeps in training. They are not parameters.")},
        {tr("Weight average"), tr("Values in the moving average of the weights. They are not parameters.")},
    }};
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>((section == Name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    if (role == Qt::ToolTipRole)
        return columns[section].second;
    return role == Qt::DisplayRole ? columns[section].first : QVariant();
}

} // namespace strata
