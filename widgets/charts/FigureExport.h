#pragma once

#include <QSize>
#include <QStringList>

#include <string>
#include <vector>

class QPaintDevice;
class QToolButton;
class QWidget;

namespace strata {

/// The numbers behind a figure: columns of labels, then columns of numbers.
struct FigureData {
    /// One row, or many that share their labels and whose numbers follow each other.
    struct Rows {
        QStringList labels;
        std::vector<double> numbers;
    };

    QStringList header;
    std::vector<Rows> rows;
};

/// What a chart's widget derives from, besides QWidget, in order to be exported.
class Figure {
public:
    virtual ~Figure() = default;

    /// Paints the chart with its legend and axis titles, on Theme::colours().surface, without hover or focus.
    /// Open one painter only: on a vector file, a second would start the file again.
    virtual void paintFigure(QPaintDevice& device, QSize size) const = 0;
    virtual FigureData figureData() const = 0;
};

std::string csvText(const FigureData& data);

/// Writes .png, .svg, .pdf or .csv, by the file's ending. Pictures have the light theme, as for print, and a PNG has
/// three pixels to each of `size`. Throws InputError for another ending, and std::system_error if it cannot write.
void exportFigure(const Figure& figure, QSize size, const QString& file);

/// Gives a chart a context menu that exports and copies it, and returns a button with the same menu for the caller
/// to place. `widget` and `figure` are usually one object. The widget's accessible name is the figure's title, and the
/// file's suggested name.
QToolButton* exportButton(QWidget* widget, const Figure* figure);

} // namespace strata
