#include "common/TableCopy.h"

#include "common/Icons.h"
#include "core/Files.h"
#include "exchange/Csv.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QHeaderView>
#include <QListView>
#include <QMenu>
#include <QMessageBox>
#include <QTableView>
#include <QToolButton>
#include <QTreeView>

namespace strata {
namespace {

struct Cell {
    QString text;
    bool number = false;
    QVariant exact;
    /// In a tree's first column.
    int depth = 0;
};

using Row = std::vector<Cell>;

class TableCopy {
    Q_DECLARE_TR_FUNCTIONS(TableCopy)
};

std::vector<int> visibleColumns(const QAbstractItemView& view)
{
    const QHeaderView* header = nullptr;
    if (const auto* table = qobject_cast<const QTableView*>(&view))
        header = table->horizontalHeader();
    else if (const auto* tree = qobject_cast<const QTreeView*>(&view))
        header = tree->header();
    else
        return {0};

    std::vector<int> columns;
    for (int place = 0; place < header->count(); ++place) {
        if (!header->isSectionHidden(header->logicalIndex(place)))
            columns.push_back(header->logicalIndex(place));
    }
    return columns;
}

bool isHidden(const QAbstractItemView& view, int row, const QModelIndex& parent)
{
    if (const auto* table = qobject_cast<const QTableView*>(&view))
        return table->isRowHidden(row);
    if (const auto* tree = qobject_cast<const QTreeView*>(&view))
        return tree->isRowHidden(row, parent);
    const auto* list = qobject_cast<const QListView*>(&view);
    return list && list->isRowHidden(row);
}

void addRows(const QAbstractItemView& view, const QModelIndex& parent, int depth, std::vector<Row>& rows)
{
    const QAbstractItemModel& model = *view.model();
    const auto* tree = qobject_cast<const QTreeView*>(&view);
    const std::vector<int> columns = visibleColumns(view);
    for (int number = 0; number < model.rowCount(parent); ++number) {
        if (isHidden(view, number, parent))
            continue;
        Row& row = rows.emplace_back();
        for (const int column : columns) {
            const QModelIndex index = model.index(number, column, parent);
            row.push_back({.text = index.data().toString(),
                           .number = (index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0,
                           .exact = index.data(exactValueRole),
                           .depth = row.empty() ? depth : 0});
        }
        if (const QModelIndex first = model.index(number, 0, parent); tree && tree->isExpanded(first))
            addRows(view, first, depth + 1, rows);
    }
}

/// The headings come first, and count as numbers where any cell below them is one.
std::vector<Row> rowsOf(const QAbstractItemView& view)
{
    std::vector<Row> rows(1);
    addRows(view, view.rootIndex(), 0, rows);
    for (const int column : visibleColumns(view)) {
        const std::size_t place = rows.front().size();
        rows.front().push_back(
            {.text = view.model()->headerData(column, Qt::Horizontal).toString(),
             .number = std::any_of(rows.begin() + 1, rows.end(), [&](const Row& row) { return row[place].number; })});
    }
    return rows;
}

QString csvCell(const Cell& cell)
{
    if (cell.exact.isValid())
        return QString::number(cell.exact.toDouble(), 'g', 15);
    const QString digits = QString(cell.text).remove(',').replace(u'−', '-');
    bool plain = false;
    digits.toDouble(&plain);
    return cell.number && plain ? digits : QString::fromStdString(csvField(cell.text.toStdString()));
}

QString markdownCell(const Cell& cell)
{
    QString text = QString("&emsp;").repeated(cell.depth);
    for (const QChar letter : cell.text.simplified()) {
        if (QStringView(u"\\`*_[]<>|~&$").contains(letter))
            text += '\\';
        text += letter;
    }
    return text;
}

QString latexCell(const Cell& cell)
{
    // Brackets and stars would be read as options of the \\ that ends the row before.
    static const QHash<QChar, QString> commands{{'\\', "\\textbackslash{}"},
                                                {'~', "\\textasciitilde{}"},
                                                {'^', "\\textasciicircum{}"},
                                                {'<', "\\textless{}"},
                                                {'>', "\\textgreater{}"},
                                                {'|', "\\textbar{}"},
                                                {'[', "{[}"},
                                                {'*', "{*}"},
                                                {u'±', "$\\pm$"},
                                                {u'×', "$\\times$"},
                                                {u'→', "$\\rightarrow$"},
                                                {u'−', "$-$"},
                                                {u'·', "$\\cdot$"},
                                                {u'∞', "$\\infty$"}};
    QString text = QString("\\quad ").repeated(cell.depth);
    for (const QChar letter : cell.text.simplified()) {
        if (QStringView(u"&%$#_{}").contains(letter))
            text += '\\';
        text += commands.value(letter, letter);
    }
    return text;
}

template <typename Write>
QString joined(const Row& row, const char* separator, Write write)
{
    QStringList cells;
    for (const Cell& cell : row)
        cells << write(cell);
    return cells.join(separator);
}

QString csvOf(const std::vector<Row>& rows)
{
    QString text;
    for (const Row& row : rows)
        text += joined(row, ",", csvCell) + '\n';
    return text;
}

QString markdownOf(const std::vector<Row>& rows)
{
    QString text;
    for (const Row& row : rows) {
        text += "| " + joined(row, " | ", markdownCell) + " |\n";
        if (&row == &rows.front())
            text += "| " + joined(row, " | ", [](const Cell& cell) { return cell.number ? "--:" : "---"; }) + " |\n";
    }
    return text;
}

QString latexOf(const std::vector<Row>& rows)
{
    const QString alignment = joined(rows.front(), "", [](const Cell& cell) { return cell.number ? "r" : "l"; });
    QString text = "\\begin{tabular}{" + alignment + "}\n\\hline\n";
    for (const Row& row : rows)
        text += joined(row, " & ", latexCell) + (&row == &rows.front() ? " \\\\\n\\hline\n" : " \\\\\n");
    return text + "\\hline\n\\end{tabular}\n";
}

void askToSave(QAbstractItemView* view)
{
    auto* dialog =
        new QFileDialog(view, TableCopy::tr("Save the Table"), QDir::homePath(), TableCopy::tr("CSV (*.csv)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("csv");
    dialog->selectFile(view->accessibleName().section('.', 0, 0).replace('/', '-') + ".csv");
    QObject::connect(dialog, &QFileDialog::fileSelected, view, [view](const QString& file) {
        try {
            writeFileAtomically(file.toStdString(), tableText(*view, TableFormat::Csv).toStdString());
        } catch (const std::system_error& error) {
            QMessageBox box(QMessageBox::Warning, TableCopy::tr("The Table Was Not Saved"), error.what(),
                            QMessageBox::Ok, view);
            box.setTextFormat(Qt::PlainText);
            box.exec();
        }
    });
    dialog->open();
}

QList<QAction*> attachActions(QAbstractItemView* view)
{
    const auto action = [view](const QString& text, TableFormat format) {
        return view->addAction(text, view, [=] { QGuiApplication::clipboard()->setText(tableText(*view, format)); });
    };
    if (view->contextMenuPolicy() == Qt::DefaultContextMenu)
        view->setContextMenuPolicy(Qt::ActionsContextMenu);
    return {action(TableCopy::tr("Copy the Table as &CSV"), TableFormat::Csv),
            action(TableCopy::tr("Copy the Table as &Markdown"), TableFormat::Markdown),
            action(TableCopy::tr("Copy the Table as &LaTeX"), TableFormat::Latex),
            view->addAction(TableCopy::tr("&Save the Table as CSV…"), view, [view] { askToSave(view); })};
}

} // namespace

QString tableText(const QAbstractItemView& view, TableFormat format)
{
    const std::vector<Row> rows = rowsOf(view);
    return format == TableFormat::Csv        ? csvOf(rows)
           : format == TableFormat::Markdown ? markdownOf(rows)
                                             : latexOf(rows);
}

void addCopyActions(QAbstractItemView* view)
{
    attachActions(view);
}

QToolButton* copyButton(QAbstractItemView* view)
{
    auto* button = new QToolButton;
    auto* menu = new QMenu(button);
    menu->addActions(attachActions(view));
    button->setIcon(icon("copy"));
    button->setAccessibleName(TableCopy::tr("Copy or save the table"));
    button->setToolTip(button->accessibleName());
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(menu);
    return button;
}

} // namespace strata
