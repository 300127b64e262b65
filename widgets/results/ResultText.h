#pragma once

#include "charts/Chart.h"
#include "evaluation/ErrorAnalysis.h"

#include <QCoreApplication>

namespace strata {

struct CrossValidation;

/// A row for each class, output or character.
struct ScoreTable {
    struct Cell {
        QString text;
        std::optional<double> value;
    };

    QString title;
    /// The means over the rows. May be empty.
    QString summary;
    QStringList header;
    /// Each starts with its name, and numbers follow.
    std::vector<std::vector<Cell>> rows;
};

struct TitledChart {
    QString title;
    Chart chart;
};

/// An ErrorAnalysis in words, tables and curves, the same on the screen and in a report.
class ResultText {
    Q_DECLARE_TR_FUNCTIONS(ResultText)

public:
    /// A label of a Confusion. Spaces, accents on their own and nothing at all become visible.
    static QString label(const std::string& label);
    static QString split(Split split);
    /// Names and values, the one that matters most first.
    static std::vector<std::pair<QString, QString>> figures(const Metrics& metrics);
    /// A sentence with its rule and all its figures.
    static QString baseline(const Baseline& baseline);

    /// `words` are the table's title, and the headings of its names and its counts.
    static ScoreTable classTable(const ErrorAnalysis& analysis, const QStringList& words, bool hasAuc);
    /// A row for each metric: pooled with its interval, and then in each fold.
    static ScoreTable foldTable(const CrossValidation& results);
    static ScoreTable outputTable(const ErrorAnalysis& analysis);
    static ScoreTable outlineTable(const ErrorAnalysis& analysis);
    /// `rows` are those of the table. With none, the charts pick their own.
    static TitledChart rocChart(const ErrorAnalysis& analysis, std::vector<int> rows);
    static TitledChart errorsByLine(const ErrorAnalysis& analysis);
    static TitledChart diceByCase(const ErrorAnalysis& analysis, std::vector<int> rows);
};

} // namespace strata
