#include "dataset/ColumnTable.h"

#include "common/Theme.h"

#include <QComboBox>
#include <QHeaderView>
#include <QStandardItemModel>
#include <QTimer>

#include <algorithm>

namespace strata {
namespace {

constexpr std::size_t mostColumnsShown = 200;
constexpr int narrowestColumn = 128;

bool isTarget(ColumnRole role)
{
    return role == ColumnRole::TargetNumber || role == ColumnRole::TargetClass;
}

int widthOf(const TableColumn& column)
{
    const QFontMetrics metrics(Theme::numberFont());
    int width = narrowestColumn;
    for (const std::string& cell : column.cells)
        width = std::max(width, metrics.horizontalAdvance(QString::fromStdString(cell)) + 3 * spacing::normal);
    return std::min(width, 2 * narrowestColumn);
}

} // namespace

ColumnTable::ColumnTable(QWidget* parent) : QTableWidget(parent)
{
    setObjectName("columns");
    setAccessibleName(tr("The table's columns and their roles"));
    setProperty("role", "flat");
    setEditTriggers(NoEditTriggers);
    setSelectionMode(NoSelection);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + spacing::normal);
    horizontalHeader()->setDefaultSectionSize(narrowestColumn);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setTextElideMode(Qt::ElideRight);
}

void ColumnTable::setColumns(std::vector<TableColumn> columns)
{
    const bool isSameTable = std::ranges::equal(columns, m_columns, [](const auto& one, const auto& other) {
        return one.name == other.name && one.cells == other.cells;
    });
    m_columns = std::move(columns);
    if (isSameTable) // The choice that has the focus keeps it.
        return showRoles();

    m_shown.clear();
    for (std::size_t index = 0; index < m_columns.size(); ++index) {
        if (index < mostColumnsShown || index + 1 == m_columns.size() || isTarget(m_columns[index].role))
            m_shown.push_back(index);
    }
    clear();
    setColumnCount(static_cast<int>(m_shown.size()));
    setRowCount(m_columns.empty() ? 0 : 1 + static_cast<int>(m_columns.front().cells.size()));
    for (int place = 0; const std::size_t index : m_shown) {
        const TableColumn& column = m_columns[index];
        setHorizontalHeaderItem(place, new QTableWidgetItem(QString::fromStdString(column.name)));
        setCellWidget(0, place, makeRoleChoice(index));
        for (int row = 1; const std::string& cell : column.cells) {
            auto* item = new QTableWidgetItem(QString::fromStdString(cell));
            item->setTextAlignment(Qt::AlignVCenter | (column.seemsNumeric ? Qt::AlignRight : Qt::AlignLeft));
            setItem(row++, place, item);
        }
        setColumnWidth(place, widthOf(column));
        ++place;
    }
    if (!m_shown.empty())
        setRowHeight(0, cellWidget(0, 0)->sizeHint().height() + 2);
    showRoles();
    // The target matters most, and is often the last.
    const auto target =
        std::ranges::find_if(m_shown, [&](std::size_t index) { return isTarget(m_columns[index].role); });
    QTimer::singleShot(
        0, this, [this, place = static_cast<int>(target - m_shown.begin())] { scrollTo(model()->index(0, place)); });
}

QWidget* ColumnTable::makeRoleChoice(std::size_t index)
{
    const QString name = QString::fromStdString(m_columns[index].name);
    auto* choice = new QComboBox;
    choice->setObjectName("role of " + name);
    choice->setAccessibleName(tr("Role of %1").arg(name));
    // In the order of ColumnRole.
    const std::array<std::pair<QString, QString>, 7> roles{
        {{tr("Target number"), tr("A quantity to predict. There may be several.")},
         {tr("Target class"), tr("A label to predict.")},
         {tr("Number"), tr("An input that is a quantity.")},
         {tr("Category"), tr("An input with a few different values, in no order.")},
         {tr("Group"), tr("Rows that share it stay in one split. With a time, it tells several series apart.")},
         {tr("Time"), tr("Makes the table a time series, to forecast.")},
         {tr("Ignore"), tr("It is not read.")}}};
    for (const auto& [title, help] : roles) {
        choice->addItem(title);
        choice->setItemData(choice->count() - 1, help, Qt::ToolTipRole);
    }
    connect(choice, &QComboBox::activated, this, [this, index](int role) {
        if (m_columns[index].role == static_cast<ColumnRole>(role))
            return;
        m_columns = withRole(m_columns, index, static_cast<ColumnRole>(role));
        showRoles();
        emit roleChosen();
    });
    return choice;
}

void ColumnTable::showRoles()
{
    const bool isSeries = std::ranges::count(m_columns, ColumnRole::Time, &TableColumn::role) > 0;
    for (int place = 0; const std::size_t index : m_shown) {
        const ColumnRole role = m_columns[index].role;
        auto* choice = static_cast<QComboBox*>(cellWidget(0, place));
        choice->setCurrentIndex(static_cast<int>(role));
        for (const ColumnRole ofWords : {ColumnRole::TargetClass, ColumnRole::Category})
            static_cast<QStandardItemModel*>(choice->model())->item(static_cast<int>(ofWords))->setEnabled(!isSeries);
        for (int row = 1; row < rowCount(); ++row) {
            QFont font = Theme::numberFont();
            font.setBold(isTarget(role));
            item(row, place)->setFont(font);
            item(row, place)->setFlags(role == ColumnRole::Ignore ? Qt::NoItemFlags : Qt::ItemIsEnabled);
        }
        ++place;
    }
}

} // namespace strata
