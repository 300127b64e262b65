#pragma once

#include "predict/Predictions.h"

#include <QAbstractTableModel>

namespace strata {

/// The predictions that pass a filter, in some order: the input, its ids, the prediction and the confidence.
class PredictionModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum class Order { AsListed, LeastCertain, MostCertain, ByPrediction };

    struct Choice {
        /// Empty for all classes.
        std::string label;
        /// Of the confidence.
        double least = 0;
        double most = 1;
        Order order = Order::AsListed;
    };

    using QAbstractTableModel::QAbstractTableModel;

    /// Null empties it.
    void list(std::shared_ptr<const Predictions> predictions, const Choice& choice);
    /// The answer in each row.
    const std::vector<int>& listed() const { return m_listed; }
    /// What the last column says of a sample.
    void setBadges(std::function<QString(const Tile&)> badges) { m_badges = std::move(badges); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Column {
        QString title;
        std::function<QString(int answer)> text;
        /// Empty for a column of words.
        std::function<double(int answer)> number;
    };

    void makeColumns();

    std::shared_ptr<const Predictions> m_predictions;
    std::vector<int> m_listed;
    std::vector<Column> m_columns;
    std::function<QString(const Tile&)> m_badges;
};

} // namespace strata
