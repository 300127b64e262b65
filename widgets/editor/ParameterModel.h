#pragma once

#include "graph/Plan.h"
#include "training/TensorStatistics.h"

#include <QAbstractTableModel>

namespace strata {

struct WeightMatch;

/// A row for each tensor of a Plan, and then for each stored tensor that it leaves unused.
class ParameterModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Dimensions, Count, Kind, Start, Mean, Deviation, GradientNorm, ColumnCount };
    /// A number where the cell shows one, and else its text.
    static constexpr int valueRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    /// `start` is null without starting weights. `stored` has their shapes.
    void setPlan(const Plan& plan, const WeightMatch* start, const std::map<std::string, Shape>& stored);
    void setStatistics(const std::vector<TensorStatistics>& statistics);
    /// None for an unused tensor.
    const std::optional<LayerAddress>& owner(int row) const { return m_rows[row].owner; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Row {
        std::string name;
        Shape shape;
        std::optional<TensorKind> kind;
        std::optional<LayerAddress> owner;
        QString start;
        bool misfit = false;
    };

    QVariant value(const Row& row, int column) const;
    std::optional<double> statistic(const Row& row, int column) const;

    std::vector<Row> m_rows;
    std::map<std::string, TensorStatistics> m_statistics;
};

} // namespace strata
